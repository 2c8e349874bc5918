#define ZLIB_CONST
#include "image/decompress.h"

#include <elf.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/limits.h"
#include "image/file.h"

enum {
	MIB = 1024 * 1024,
	// Kernels shrink to about a fifth, so a second try is rare. Unused room is never touched.
	EXPECTED_RATIO = 16,
	ZLIB_OR_GZIP_HEADER = 32,
};

static const size_t largest_output = (size_t)PG_MAX_DECOMPRESSED_MIB * MIB;

enum outcome {
	COMPLETE,
	NEEDS_ROOM,
	DAMAGED
};

struct output {
	uint8_t *data;
	size_t size, capacity;
};

static enum outcome decode_deflate(struct pg_bytes input, struct output *output)
{
	z_stream stream = {.next_in = input.data,
			   .avail_in = (uInt)PG_MIN(input.size, largest_output),
			   .next_out = output->data,
			   .avail_out = (uInt)output->capacity};

	if (inflateInit2(&stream, MAX_WBITS + ZLIB_OR_GZIP_HEADER) != Z_OK)
		pg_out_of_memory();
	int status = inflate(&stream, Z_FINISH);
	inflateEnd(&stream);
	output->size = stream.total_out;
	if (status == Z_STREAM_END)
		return COMPLETE;
	return stream.avail_out == 0 ? NEEDS_ROOM : DAMAGED;
}

static enum outcome decode_xz(struct pg_bytes input, struct output *output)
{
	lzma_stream stream = {.next_in = input.data,
			      .avail_in = input.size,
			      .next_out = output->data,
			      .avail_out = output->capacity};

	// lzma_stream_buffer_decode() reports truncated input as a lack of room.
	if (lzma_stream_decoder(&stream, largest_output, 0) != LZMA_OK)
		pg_out_of_memory();
	lzma_ret status = lzma_code(&stream, LZMA_FINISH);
	lzma_end(&stream);
	output->size = (size_t)stream.total_out;
	if (status == LZMA_STREAM_END)
		return COMPLETE;
	return stream.avail_out == 0 ? NEEDS_ROOM : DAMAGED;
}

static enum outcome decode_zstd(struct pg_bytes input, struct output *output)
{
	size_t result = ZSTD_decompress(output->data, output->capacity, input.data, input.size);

	if (ZSTD_isError(result))
		return ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall ? NEEDS_ROOM
										: DAMAGED;
	output->size = result;
	return COMPLETE;
}

static const struct codec {
	const char *magic;
	enum outcome (*decode)(struct pg_bytes input, struct output *output);
} codecs[] = {
	[PG_COMPRESSION_DEFLATE] = {"\x1f\x8b", decode_deflate},
	[PG_COMPRESSION_XZ] = {"\3757zXZ", decode_xz},
	[PG_COMPRESSION_ZSTD] = {"\x28\xb5\x2f\xfd", decode_zstd},
};

static struct pg_error *too_large(struct pg_arena *arena)
{
	return pg_fail(arena, PG_WHY_BAD_FILE, "it decompresses to more than the limit of %d MiB",
		       PG_MAX_DECOMPRESSED_MIB);
}

static struct pg_error *damaged(struct pg_arena *arena)
{
	pg_suspect_memory();
	return pg_fail(arena, PG_WHY_BAD_FILE, "the compressed data is truncated or damaged");
}

static void release_output(void *output)
{
	free(((struct output *)output)->data);
}

// Not in the arena itself, so that each try can give back the room of the one before.
static struct output *new_output(struct pg_arena *arena)
{
	struct output *output = pg_new(arena, struct output);
	pg_arena_defer(arena, release_output, output);
	return output;
}

static enum outcome decode(const struct codec *codec, struct pg_bytes input, uint64_t capacity,
			   struct output *output)
{
	free(output->data);
	*output = (struct output){.capacity = (size_t)PG_MIN(capacity, largest_output)};
	output->data = calloc(1, PG_MAX(output->capacity, 1));
	if (!output->data)
		pg_out_of_memory();
	return codec->decode(input, output);
}

struct pg_error *pg_decompress_exactly(struct pg_arena *arena, enum pg_compression compression,
				       struct pg_bytes input, uint64_t size, struct pg_bytes *ret)
{
	if (size > largest_output)
		return too_large(arena);

	struct output *output = new_output(arena);
	if (decode(&codecs[compression], input, size, output) != COMPLETE || output->size != size)
		return damaged(arena);
	*ret = (struct pg_bytes){output->data, output->size};
	return NULL;
}

static struct pg_error *decompress_to_end(struct pg_arena *arena, const struct codec *codec,
					  struct pg_bytes *contents)
{
	struct output *output = new_output(arena);

	for (uint64_t room = (uint64_t)contents->size * EXPECTED_RATIO + MIB;; room *= 4) {
		enum outcome outcome = decode(codec, *contents, room, output);
		struct pg_bytes result = {output->data,
					  outcome == COMPLETE ? output->size : output->capacity};

		if (outcome == DAMAGED)
			return damaged(arena);
		if (outcome == COMPLETE || !pg_has_magic(result, 0, ELFMAG)) {
			*contents = result;
			return NULL;
		}
		if (room >= largest_output)
			return pg_error_note(too_large(arena), "decompress it first");
	}
}

struct pg_error *pg_decompress_file(struct pg_arena *arena, struct pg_bytes *contents)
{
	for (size_t i = 0; i < ARRAY_SIZE(codecs); i++) {
		if (pg_has_magic(*contents, 0, codecs[i].magic))
			return decompress_to_end(arena, &codecs[i], contents);
	}
	return NULL;
}
