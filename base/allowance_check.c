#include "base/allowance_check.h"

#include "base/allowance.h"
#include "base/units.h"

struct error *allowance_check(void)
{
    if (!allowance_is_spent())
        return NULL;
    return error_new(ERROR_TOO_LARGE,
                     "this query needs more memory than the limit of %s for one; ask about fewer "
                     "processes or releases, or raise the server's --query-memory",
                     value_format((double)allowance_large_bytes(), "bytes").text);
}
