/* Spends its time in a few functions, in other shares when it is given an argument. */
static volatile unsigned long sink;

#define SPINNER(name)                                       \
    __attribute__((noinline)) static void name(long rounds) \
    {                                                       \
        for (long i = 0; i < rounds * 10000000; i++)        \
            sink += (unsigned long)i;                       \
    }

SPINNER(spin_grows)
SPINNER(spin_shrinks)
SPINNER(spin_vanishes)
SPINNER(spin_appears)

int main(int count, char **arguments)
{
    (void)arguments;
    spin_grows(count > 1 ? 9 : 2);
    spin_shrinks(count > 1 ? 2 : 7);
    (count > 1 ? spin_appears : spin_vanishes)(3);
    return 0;
}
