// Kernel configs, and what a sample makes of them.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct probegen_options options = {
		.size = sizeof(options),
		.vmlinux = SAMPLES "/vmlinux-x86_64",
		.config = as_file((struct pg_bytes){data, size}),
	};
	struct probegen_session *session;

	if (!succeeded(probegen_open(&options, &session)))
		return 0;
	try_describing(session);
	try_spec(session, NULL, "vfs_read%return $retval");
	probegen_close(session);
	return 0;
}
