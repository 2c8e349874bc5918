// Filters, line ranges and points, listed from a sample.
#include <stdlib.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pg_bytes input = {data, size};
	const char *module;
	struct probegen_session *session = open_sample(&input, &module);
	char *text = as_text(input);

	try_filter(session, module, text);
	try_range(session, module, text);
	try_point(session, module, text);
	free(text);
	probegen_close(session);
	return 0;
}
