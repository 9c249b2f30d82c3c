/* What happens to the frames of a profile after its reader, in this order. */
#pragma once

#include "profile/builder.h"

/* Names unnamed frames from options.binary_path, with the calls that were inlined there. */
MUST_USE struct error *frames_symbolize(struct builder *builder);

/* Rewrites every stack. A frame's expansion is the frames that replace it, leaf first, or empty. */
MUST_USE struct error *frames_replace(struct builder *builder, const index_vector *expansions);

/* Turns C++ and Rust symbols into names without parameters. */
MUST_USE struct error *frames_demangle(struct builder *builder);

/* Applies drop_frames and keep_frames as pprof does: going from the root, once past a frame that
 * stays, the first frame to drop is cut off with all that it called. */
MUST_USE struct error *frames_prune(struct builder *builder);
