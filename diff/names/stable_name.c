#include "diff/names/stable_name.h"

#include "base/regex.h"
#include "base/text.h"

#include <ctype.h>

#define HEX "[0-9a-f]"

/* clang-format off */
static const struct rule {
    const char *name;
    const char *mark; /* in every name that the pattern matches, and in few others; # is any digit */
    const char *pattern, *replacement;
} rules[] = {
    /* bpftrace and perf: "work+0x1a". */
    {"offset", "+", "(?<=[\\w)>])\\+(0x" HEX "+|\\d+)$", ""},

    /* LLVM and GCC: "work.llvm.123", "work.constprop.0.isra.0", "work(int) [clone .part.3]". */
    {"compiler suffix", " [clone .", " \\[clone \\.[^]]*\\]", ""},
    {"compiler suffix", " (.", " \\(\\.[\\w.]+\\)$", ""},
    {"compiler suffix", ".llvm.", "\\.llvm\\.[0-9A-F]+", ""},
    {"compiler suffix", ".__uniq.", "\\.__uniq\\.\\d+", ""},
    {"compiler suffix", ".#", "^([\\w:$]+?|_Z.+?)(\\.(constprop|isra|part|lto_priv|specialized|cold|\\d+))*\\.\\d+(\\.cold)?$", "$1"},
    {"generated name", "omp_", "(\\._omp_fn|omp_outlined\\.?)\\.\\d+$", "$1"},
    {"generated name", "OUTLINED_", "^(_?OUTLINED_FUNCTION)_\\d+$", "$1"},
    {"generated name", "julia_", "^(julia_.+)_\\d+$", "$1"},

    /* Rust: "shop::put::h0123456789abcdef", "shop[1a2b3c4d5e]::put", and both as symbols. */
    {"hash", "::h", "::h" HEX "{16}\\b", ""},
    {"hash", "17h", "17h" HEX "{16}E", "E"},
    {"hash", "]::", "(?<=\\w)\\[" HEX "{8,16}\\](?=::)", ""},
    {"hash", "_R", "(?:^_?_R|\\G(?!^)).*?\\KCs[0-9A-Za-z]{8,11}_(?=\\d)", "C"},
    {"hash", "_cgo_", "_cgo_" HEX "{12}_", "_cgo_"},
    {"hash", "bpf_prog_", "bpf_prog_" HEX "{16}", "bpf_prog"},

    /* The JVM's and .NET's generated code: "Shop$$Lambda$12/0x0000000800c0.run". */
    {"generated name", "$$Lambda", "\\$\\$Lambda([$_]\\d+)?([/.+_](0x" HEX "+|\\d+))*", "$$$$Lambda"},
    {"generated name", "LambdaForm$", "(LambdaForm\\$[A-Z]+)\\d*([/.+_](0x" HEX "+|\\d+))*", "$1"},
    {"generated name", "Accessor", "(Generated\\w*Accessor)\\d+", "$1"},
    {"generated name", "$Proxy", "(?:(?<=\\bproxy)\\d+([./]))?\\$Proxy\\d+", "$1$$Proxy"},
    {"generated name", "$$", "(\\$\\$\\w*(?:CGLIB|ByGuice)\\$\\$)-?" HEX "+", "$1"},
    {"generated name", "$", "(\\$(?:HibernateProxy|ByteBuddy|MockitoMock|auxiliary))\\$\\w+", "$1"},
    {"generated name", "$", "(\\$[\\w-]+?__|\\$eval)\\d+(?=[$./]|$)", "$1"}, /* Clojure */
    {"generated name", "lambda_method", "\\blambda_method\\d+", "lambda_method"},

    /* Files that are unpacked or written for one run. */
    {"generated name", ".so", "\\d{10,}(?=\\.so)|(?<=jitted)-\\d+-\\d+(?=\\.so)", ""},
    {"generated name", "perf-", "\\bperf-\\d+\\.map", "perf.map"},
    {"generated name", "ipy", "(ipython-input)-\\d+-" HEX "+|(ipykernel)_\\d+/\\d+", "$1$2"},

    /* Threads and processes as frames, from py-spy, Austin and async-profiler. */
    {"thread number", "thread (", "^thread \\((0x[0-9A-Fa-f]+|\\d+)\\)", "thread"},
    {"thread number", "process ", "^process \\d+", "process"},
    {"thread number", "tid", " ?\\btid[= ]\\d+", ""},
    {"thread number", "hread-", "(?<=[Tt]hread)-\\d+", ""},

    /* Node's map for perf marks how far a function has been compiled: "JS:~put", "JS:*put". */
    {"compiler tier", ":", "^(?:JS|LazyCompile|Function):[*~^+]?", "JS:"},

    {"address", "0x", "\\b0x[0-9a-fA-F]{6,}\\b", "0x"},

    /* "put (cache.py:12)", "cache.py:12 - put", and "put - cache.rb:12" or "cache.js:put:12:5". An
     * anonymous function has nothing but its line to be told from the next by. */
    {"line number", ":", "(:\\d+(-\\d+)?)+\\)$", ")"},
    {"line number", ".py:", "(\\.py):\\d+(?=\\()", "$1"},
    {"line number", ", line ", ", line \\d+", ""},
    {"line number", " - ", "^(\\S+):\\d+ - ", "$1 - "},
    {"line number", ":", "^(?!.*(?:\\(anonymous|::\\d))(.*?)(:\\d+)+$", "$1"},
};
/* clang-format on */

/* Which ASCII characters a text has. A name that lacks one of a mark's need not be searched. */
struct character_set {
    uint64_t low, high;
};

struct stabilizer {
    struct arena *arena;
    struct regex *patterns[COUNT_OF(rules)];
    struct character_set marks[COUNT_OF(rules)];
};

static struct character_set characters_of(const char *text)
{
    struct character_set set = {0};
    for (; *text; text++) {
        uint64_t bit = 1ULL << (*text & 63);
        set.low |= *text & 64 ? 0 : bit;
        set.high |= *text & 64 ? bit : 0;
    }
    return set;
}

struct stabilizer *stabilizer_new(struct arena *arena)
{
    struct stabilizer *stabilizer = ARENA_NEW(arena, struct stabilizer);
    stabilizer->arena = arena;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        stabilizer->marks[i] = characters_of(rules[i].mark);
        stabilizer->marks[i].low &= ~characters_of("#").low;
    }
    return stabilizer;
}

/* A # may only be the second of two characters. */
static bool has_mark(const char *name, const char *mark)
{
    if (mark[1] != '#')
        return strstr(name, mark);
    for (const char *at = strchr(name, *mark); at; at = strchr(at + 1, *mark))
        if (isdigit((unsigned char)at[1]))
            return true;
    return false;
}

/* This spares most names every rule. */
static bool may_be_unstable(const char *name)
{
    return strpbrk(name, "0123456789") || strstr(name, "clone .") || strstr(name, "::h") ||
           strstr(name, "$$");
}

struct stable_name stable_name_of(struct stabilizer *stabilizer, const char *name)
{
    enum { LONGEST_NAME_BYTES = 4096 };
    struct stable_name stable = {name, NULL};
    if (!may_be_unstable(name) || strlen(name) > LONGEST_NAME_BYTES)
        return stable;
    struct character_set has = characters_of(name);
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct regex **pattern = &stabilizer->patterns[i];
        struct character_set needed = stabilizer->marks[i];
        if (((needed.low & ~has.low) | (needed.high & ~has.high)) ||
            !has_mark(stable.text, rules[i].mark))
            continue;
        if (!*pattern)
            error_free(regex_compile(stabilizer->arena, rules[i].pattern, REGEX_ANYWHERE, pattern));
        const char *text =
            regex_replace(stabilizer->arena, *pattern, stable.text, rules[i].replacement);
        if (!*text || text_equal(text, stable.text))
            continue;
        stable = (struct stable_name){text, stable.rule ? stable.rule : rules[i].name};
        has = characters_of(text);
    }
    return stable;
}
