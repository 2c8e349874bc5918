// Types and names for readable.bats. It is linked with the samples' sources.
typedef unsigned short __be16, __le16, __kernel_sa_family_t;
typedef unsigned __be32, __le32, gfp_t, fmode_t, dev_t;
typedef unsigned short umode_t;
typedef unsigned long long __be64;
typedef __be16 port_t;
typedef __SIZE_TYPE__ size_t;

typedef struct {
	unsigned val;
} kuid_t;

typedef struct {
	struct {
		int counter;
	} refs;
} refcount_t;

struct in_addr {
	__be32 s_addr;
};

struct in6_addr {
	union {
		unsigned char u6_addr8[16];
		__be32 u6_addr32[4];
	} in6_u;
};

struct sockaddr_in {
	__kernel_sa_family_t sin_family;
	__be16 sin_port;
	struct in_addr sin_addr;
	char pad[8];
};

struct sockaddr {
	__kernel_sa_family_t sa_family;
	char sa_data[14];
};

struct open_how {
	unsigned long long flags, mode;
};

enum powers {
	CAN_READ = 1,
	CAN_WRITE = 2,
	CAN_SEEK = 8,
	CAN_ALL = 11,
};

enum stage {
	FIRST,
	SECOND,
	THIRD,
	FOURTH,
	FIFTH,
};

struct all {
	port_t port;
	__le32 length;
	__be64 block;
	__be32 daddr, seq, addr;
	struct in6_addr peer;
	struct sockaddr_in local;
	struct sockaddr *remote;
	struct open_how how;
	long f_flags;
	umode_t mode;
	dev_t dev;
	gfp_t gfp;
	fmode_t f_mode;
	enum powers powers;
	enum stage stage;
	unsigned char name[4];
	char data[4];
	kuid_t owner;
	refcount_t users;
	size_t size;
	int flags;
	_Bool is_set;
	long (*callback)(long);
	struct all *next;
};

#define __force
#define BIT(n) (1UL << (n))
#define FMODE_READ ((__force fmode_t)0x1)
#define FMODE_VENDOR ((__force fmode_t)(1 << 7))
#define ___GFP_NOFAIL BIT(6)
#define __GFP_NOFAIL ((__force gfp_t)___GFP_NOFAIL)
#define __GFP_BITS_SHIFT 32
#define MY_FLAGS (0x100 | BIT(1))
#define NARROWED ((unsigned char)0x101)
#define OVERFLOWED ((1UL << 63 | 1) << 1)
#define ENDLESS (ENDLESS | ENDLESS)

#ifdef WITH_TABLE
// These values are no real kernel's, so the names can only come from here.
const struct {
	unsigned long mask;
	const char *name;
} gfpflag_names[] = {{0x30, "GFP_KERNEL"},
		     {0, "__GFP_NOLOCKDEP"},
		     {0x10, "__GFP_IO"},
		     {0x4, "__GFP_ZERO"},
		     {0, 0}};
#endif

#ifdef WITH_ENUM
enum {
	___GFP_DMA_BIT,
	___GFP_ZERO_BIT
} last_bit;
#endif

int show(struct all *all)
{
	return all->flags;
}

int filp_open(int dfd, int flags)
{
	return dfd + flags;
}

int path_openat(int flags)
{
	return flags + 1;
}
