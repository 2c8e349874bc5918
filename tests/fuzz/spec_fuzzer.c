// Specs, a line each, resolved against a sample.
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pg_bytes input = {data, size};
	const char *module;
	struct probegen_session *session = open_sample(&input, &module);
	char *text = as_text(input);

	// Whole as well, since a spec may hold a newline.
	require(succeeded(probegen_expect(session, module, text)));
	if (strchr(text, '\n'))
		try_spec(session, module, text);
	for (char *rest = text, *spec; (spec = strsep(&rest, "\n"));)
		try_spec(session, module, spec);
	free(text);
	probegen_close(session);
	return 0;
}
