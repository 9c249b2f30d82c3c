/* One reader for each format, each in a file of its name. parse.c picks among them. */
#pragma once

#include "profile/builder.h"

MUST_USE struct error *pprof_read(struct builder *builder, struct bytes input);
