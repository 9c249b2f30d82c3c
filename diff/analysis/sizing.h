/* The container limit and GOMEMLIMIT to set. docs/fleet.md has the method. */
#pragma once

#include "diff/memory_results.h"

/* For a service whose peak shows what it needs. `peak_live` may be NAN. */
struct sizing sizing_advise(const struct fleet_service *service, double peak_live);
