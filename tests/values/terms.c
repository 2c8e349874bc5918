// Each member's offset on a 64-bit target is given beside it.
typedef unsigned int u32;
struct hidden;

struct link {
	struct link *next, *previous; // 0, 8
};

struct item {
	int number; // 0
	unsigned low : 3, middle : 5; // 4
	int bias : 4;
	unsigned whole : 8; // 5.5
	const char *name; // 8
	char label[8]; // 16
	struct link link; // 24
	union { // 40
		long wide;
		struct {
			short left, right;
		};
	};
	int grid[2][3]; // 48
	const char *tags[2]; // 72
	void *data; // 88
	struct hidden *hidden; // 96
	enum {
		OFF,
		ON
	} state; // 104
	_Bool flag; // 108
	int (*call)(void); // 112
	u32 rest[]; // 120
};

struct __attribute__((packed)) tight {
	char first[3];
	unsigned pad : 4, crossing : 10;
};

struct point {
	int x;
	struct link link;
	unsigned long y;
};

int e(int);
long counter;
struct item first_item = {1};
const char *greeting = "hello";

int f(struct item *item, struct link *link, struct point *point, struct tight *tight, u32 count)
{
	static int calls;

	return e(calls++) + item->number + !link + !point + !tight + count;
}
