/* How much a file looks like a profile, whether or not it could be read as one. It tells a damaged
 * profile from the other files in its directory. */
#pragma once

enum likeness {
    LIKENESS_HIDDEN,     /* it cannot be opened or unpacked, so it may be anything */
    LIKENESS_OTHER_FILE, /* it is known to be something else, such as a trace */
    LIKENESS_NONE,    /* as of any text, and of an empty file or error page in a profile's place */
    LIKENESS_NUMBERS, /* its lines end in numbers, as folded stacks without calls do */
    LIKENESS_FEW_STACKS, /* one folded stack, or some among more other text */
    LIKENESS_CLEAR,
};
