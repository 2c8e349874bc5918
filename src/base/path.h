// Paths as text. The file system is never asked.
#ifndef PG_BASE_PATH_H
#define PG_BASE_PATH_H

#include "base/text.h"

// `path` as seen from `folder`, with "." and ".." resolved as far as they can be.
const char *pg_path_join(struct pg_arena *arena, const char *folder, const char *path);

// `path`, a result of pg_path_join(), without `folder` if it lies within that.
const char *pg_path_within(struct pg_arena *arena, const char *folder, const char *path);

// Whether the last components of `path` are those of `suffix`.
bool pg_path_ends_with(const char *path, const char *suffix);

#endif
