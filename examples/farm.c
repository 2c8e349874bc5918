// Resolves one spec in many kernels at once, with a thread and a session for each.
//
//   cc -pthread farm.c $(pkg-config --cflags --libs probegen) -o farm
//   ./farm 'do_sys_open $params' */vmlinux
#include <probegen.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct job {
	pthread_t thread;
	const char *vmlinux, *spec;
	// The thread sets one of the two.
	char *lines;
	struct probegen_error *error;
};

static void *work(void *argument)
{
	struct job *job = argument;
	const struct probegen_options options = {.size = sizeof(options), .vmlinux = job->vmlinux};
	struct probegen_session *session = NULL;

	job->error = probegen_open(&options, &session);
	if (!job->error)
		job->error = probegen_define_text(session, NULL, job->spec, &job->lines);
	probegen_close(session);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fprintf(stderr, "usage: %s SPEC VMLINUX...\n", argv[0]);
		return 2;
	}
	int count = argc - 2, started = 0, failures = 0;
	struct job *jobs = calloc((size_t)count, sizeof(*jobs));

	for (; jobs && started < count; started++) {
		jobs[started] = (struct job){.vmlinux = argv[started + 2], .spec = argv[1]};
		if (pthread_create(&jobs[started].thread, NULL, work, &jobs[started]) != 0)
			break;
	}
	for (int i = 0; i < started; i++) {
		struct job *job = &jobs[i];

		pthread_join(job->thread, NULL);
		if (job->error) {
			fprintf(stderr, "%s: %s\n", job->vmlinux,
				probegen_error_message(job->error));
			failures++;
		} else {
			printf("# %s\n%s", job->vmlinux, job->lines);
		}
		probegen_error_free(job->error);
		free(job->lines);
	}
	free(jobs);
	if (started < count)
		fprintf(stderr, "could start only %d of %d threads\n", started, count);
	return failures || started < count;
}
