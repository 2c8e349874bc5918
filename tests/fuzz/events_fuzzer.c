// kprobe_events lines, checked against a sample.
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pg_bytes input = {data, size};
	const char *module;
	struct probegen_session *session = open_sample(&input, &module);
	char *text = as_text(input);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		try_line(session, line);
	free(text);
	probegen_close(session);
	return 0;
}
