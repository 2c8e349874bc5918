#ifndef CLI_UTF8_H
#define CLI_UTF8_H

#include <stddef.h>
#include <stdint.h>

// The length of the well-formed character that `text` begins with, or 0 if there is none.
size_t utf8_decode(const char *text, uint32_t *ret);

#endif
