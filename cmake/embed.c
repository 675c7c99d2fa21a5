/* Writes a file as the C definition of an asset; CMake's own string handling takes minutes on device code. */
#include <stdio.h>

int main(int count, char **arguments)
{
    FILE *in = count == 5 ? fopen(arguments[1], "rb") : NULL;
    FILE *out = in ? fopen(arguments[2], "w") : NULL;
    if (!out) {
        fputs("usage: embed IN OUT.c NAME SYMBOL\n", stderr);
        return 2;
    }
    unsigned long size = 0;
    fputs("#include \"assets.h\"\nstatic const _Alignas(16) unsigned char data[] = {", out);
    for (int byte; (byte = getc(in)) != EOF; size++)
        fprintf(out, size % 32 ? "%d," : "\n%d,", byte);
    fprintf(out, "0};\nconst asset %s = {\"%s\", data, %lu};\n", arguments[4], arguments[3], size);
    fclose(in);
    return fclose(out) != 0;
}
