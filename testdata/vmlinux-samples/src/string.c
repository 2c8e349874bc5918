// Built without debug information, as assembly often is.
#include "kernel.h"

size_t string_length(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}
