// Traces, reported for fixed specs on a sample.
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "fuzz.h"

// Opening a session costs more than most traces do, and the end of a trace resets one.
static struct probegen_session *session_of(struct pg_bytes *input)
{
	static const struct {
		const char *vmlinux, *module, *version;
		size_t call_graph_bytes;
	} runs[] = {
		{SAMPLES "/vmlinux-arm64", NULL, "6.6", 64},
		{SAMPLES "/vmlinux-x86_64", SAMPLES "/module-x86_64.ko", NULL, 64},
		{SAMPLES "/vmlinux-arm", NULL, "4.4", 64},
		{SAMPLES "/vmlinux-ppc64", NULL, NULL, 0},
	};
	static struct probegen_session *sessions[ARRAY_SIZE(runs)];
	size_t run = choose(input, ARRAY_SIZE(runs));
	const struct probegen_options options = {
		.size = sizeof(options),
		.vmlinux = runs[run].vmlinux,
		.modules = &runs[run].module,
		.module_count = runs[run].module != NULL,
		.kernel_version = runs[run].version,
		.flags = PROBEGEN_FOR_REPORT,
		.call_graph_bytes = runs[run].call_graph_bytes,
	};
	const char *const specs[] = {"consume value", "consume%return $retval",
				     "vfs_llseek offset file file->f_kind",
				     run ? "vfs_read buf:string"
					 : "vfs_read buf:string count:symbol c=count:char "
					   "file->f_tags:string[2] file->f_inode->i_blocks"};

	if (sessions[run])
		return sessions[run];
	require(succeeded(probegen_open(&options, &sessions[run])));
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct probegen_record *result;

		require(succeeded(probegen_define(sessions[run], NULL, specs[i], &result)));
		require(probegen_record_number(probegen_record_field(result, "ok")));
		probegen_record_free(result);
	}
	return sessions[run];
}

static void require_sound_chain(const struct probegen_record *event)
{
	const struct probegen_record *chain = probegen_record_field(event, "chain");
	size_t count = probegen_record_count(chain);

	if (!chain)
		return;
	require(count > 0);
	for (size_t i = 0; i < count; i++)
		require(probegen_record_field(probegen_record_at(chain, i), "function"));
	require(!probegen_record_number(
		probegen_record_field(probegen_record_at(chain, count - 1), "is_inlined")));
	require(probegen_record_field(probegen_record_field(event, "chain_end"), "reason"));
}

// No text fails the call: at worst it comes back as it was.
static void report(struct probegen_session *session, const char *line, int64_t lines_so_far)
{
	struct probegen_record *entries;

	require(succeeded(probegen_report(session, line, &entries)));
	for (size_t i = 0; i < probegen_record_count(entries); i++) {
		const struct probegen_record *entry = probegen_record_at(entries, i);
		int64_t number = probegen_record_number(probegen_record_field(entry, "line"));

		require(number >= 1 && number <= lines_so_far);
		require(probegen_record_field(entry, "text"));
		require_sound_chain(entry);
	}
	probegen_record_free(entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pg_bytes input = {data, size};
	struct probegen_session *session = session_of(&input);
	char *text = as_text(input);
	int64_t count = 0;

	for (const char *rest = text; *rest;) {
		size_t length = strcspn(rest, "\n");
		char *line = as_text(
			(struct pg_bytes){(const uint8_t *)rest, length + (rest[length] != 0)});

		rest += strlen(line);
		report(session, line, ++count);
		free(line);
	}
	report(session, NULL, count);
	free(text);
	return 0;
}
