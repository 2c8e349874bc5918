// Everything that goes to stdout.
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

// Each gives false, after a message, if the output is not complete.
bool output_write(const char *text, size_t length);
bool output_close(void);

#endif
