// Linked into each cmocka program, so that it runs only the tests whose name holds $TEST_FILTER.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

__attribute__((constructor)) static void filter_tests(void)
{
	static char pattern[256];
	const char *text = getenv("TEST_FILTER");

	if (!text)
		return;
	snprintf(pattern, sizeof(pattern), "*%s*", text);
	cmocka_set_test_filter(pattern);
}
