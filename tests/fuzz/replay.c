/* SPDX-License-Identifier: GPL-3.0-or-later */
/*
 * Stands in for libFuzzer, so that any compiler can run a target. NAME_fuzz runs the files that are
 * named, or else those in tests/fuzz/seeds/NAME: each whole, and cut short in many places.
 */
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

#include "support.h"

#define MOST_CUTS 100

static void replay_head(FILE *file, size_t size)
{
	uint8_t *data = malloc(size);

	rewind(file);
	require(data && fread(data, 1, size, file) == size);
	LLVMFuzzerTestOneInput(data, size);
	free(data);
}

static void replay(char *const *paths, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		FILE *file = fopen(paths[i], "rb");
		struct stat st;

		/* A broken promise aborts, and the last of these lines names the input. */
		printf("# %s\n", paths[i]);
		fflush(stdout);
		require(file && fstat(fileno(file), &st) == 0);
		for (off_t size = st.st_size; size > 0; size -= st.st_size / MOST_CUTS + 1)
			replay_head(file, (size_t)size);
		fclose(file);
		printf("ok %zu - %s\n", i + 1, basename(paths[i]));
	}
}

int main(int argc, char **argv)
{
	const char *name = program_invocation_short_name;
	struct gpw_buffer pattern = { 0 };
	glob_t seeds;

	if (argc > 1) {
		replay(argv + 1, (size_t)argc - 1);
		return 0;
	}
	gpw_buffer_printf(&pattern, "tests/fuzz/seeds/%.*s/*",
			  (int)(strlen(name) - strlen("_fuzz")), name);
	require(glob(gpw_buffer_text(&pattern), 0, NULL, &seeds) == 0);
	replay(seeds.gl_pathv, seeds.gl_pathc);
	globfree(&seeds);
	gpw_buffer_free(&pattern);
	return 0;
}
