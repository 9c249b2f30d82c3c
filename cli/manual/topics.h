/* The parts of the manual that belong to no one command. */
#pragma once

struct term {
    const char *name, *meaning;
};

struct topic {
    const char *title, *title_of_terms;
    const struct term *terms; /* ends with {0} */
    const char *remark;       /* a paragraph after them, or NULL */
};

extern const char overview_usage[], overview_description[];

/* Ends with {0}. */
extern const struct topic topics[];
