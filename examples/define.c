// Prints the lines of each spec, with the source position of each as a comment.
//
//   cc define.c $(pkg-config --cflags --libs probegen) -o define
//   ./define vmlinux-arm 'do_sys_open $params'
#include <inttypes.h>
#include <probegen.h>
#include <stdio.h>

static const char *text(const struct probegen_record *object, const char *name)
{
	const char *value = probegen_record_text(probegen_record_field(object, name));
	return value ? value : "?";
}

static void print_messages(const struct probegen_record *result, const char *kind)
{
	const struct probegen_record *list = probegen_record_field(result, kind), *message;

	for (size_t i = 0; (message = probegen_record_at(list, i)); i++)
		fprintf(stderr, "%s: %s [%s]\n", text(result, "spec"), text(message, "message"),
			text(message, "reason"));
}

static void print_lines(const struct probegen_record *result)
{
	const struct probegen_record *lines = probegen_record_field(result, "lines");
	const struct probegen_record *probes = probegen_record_field(result, "probes");

	for (size_t i = 0; i < probegen_record_count(lines); i++) {
		const struct probegen_record *position =
			probegen_record_field(probegen_record_at(probes, i), "position");

		printf("%s # %s:%" PRId64 "\n", probegen_record_text(probegen_record_at(lines, i)),
		       text(position, "file"),
		       probegen_record_number(probegen_record_field(position, "line")));
	}
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fprintf(stderr, "usage: %s VMLINUX SPEC...\n", argv[0]);
		return 2;
	}
	const struct probegen_options options = {.size = sizeof(options), .vmlinux = argv[1]};
	struct probegen_session *session = NULL;
	struct probegen_error *error = probegen_open(&options, &session);
	int status = 0;

	for (int i = 2; i < argc && !error; i++)
		error = probegen_expect(session, NULL, argv[i]);
	for (int i = 2; i < argc && !error; i++) {
		struct probegen_record *result;

		error = probegen_define(session, NULL, argv[i], &result);
		if (error)
			break;
		print_messages(result, "errors");
		print_messages(result, "warnings");
		print_lines(result);
		if (!probegen_record_number(probegen_record_field(result, "ok")))
			status = 1;
		probegen_record_free(result);
	}
	if (error) {
		fprintf(stderr, "%s\n", probegen_error_message(error));
		status = 2;
	}
	probegen_error_free(error);
	probegen_close(session);
	return status;
}
