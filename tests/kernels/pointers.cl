// Each kernel reads 64 words of `in`, and each of 8 invocations writes its own 8 words of `out`.
#define KERNEL(name) kernel void name(global uint *out, global const uint *in)
#define OWN (out + 8 * get_global_id(0))

KERNEL(walk_and_subtract) {
  global const uint *end = in + 64, *best = in;
  for (global const uint *p = in + get_global_id(0); p < end; p += 1 + (*p & 3))
    if (*p > *best) best = p;
  OWN[0] = best - in;
  OWN[1] = (global const char *)end - (global const char *)best;
  OWN[2] = (best == in) + 2 * (best != 0) + 4 * ((global const uint *)out == in);
}

KERNEL(other_elements) {
  size_t id = get_global_id(0);
  global uchar *bytes = (global uchar *)OWN;
  for (int i = 0; i < 7; i++) bytes[i + 1] = ((global const uchar *)in)[(in[id] + 5 * i) % 256];
  ((global ushort *)OWN)[5] = ((global const ushort *)in)[in[id + 8] % 128];
  ((global ulong *)OWN)[2] = ((global const ulong *)in)[id] * 0x9e3779b97f4a7c15UL;
  ((global float2 *)OWN)[3] = (float2)(bytes[3], bytes[4]);
}

typedef struct Node {
  uint key;
  struct Node *next;
} Node;

KERNEL(linked_list) {
  Node nodes[8], *head = 0;
  for (int i = 0; i < 8; i++) {
    Node **link = &head;
    nodes[i].key = in[8 * get_global_id(0) + i];
    while (*link && (*link)->key < nodes[i].key) link = &(*link)->next;
    nodes[i].next = *link;
    *link = &nodes[i];
  }
  global uint *to = OWN;
  for (Node *node = head; node; node = node->next) *to++ = node->key + (node - nodes);
}

KERNEL(table_of_buffers) {
  uint id = get_global_id(0);
  global const uint *rows[4] = {in, in + 16, OWN, in + 40};
  OWN[1] = 77;
  for (int i = 2; i < 8; i++) OWN[i] = rows[in[id + i] % 4][1];
}

constant char first[] = "alpha", second[] = "be", third[] = "gamma ray";
constant char *constant names[] = {first, second + 1, third};

KERNEL(table_of_strings) {
  uint hash = 0;
  for (constant char *letter = names[in[get_global_id(0)] % 3]; *letter; letter++) hash = 31 * hash + *letter;
  OWN[0] = hash;
}

KERNEL(rounded_address) {
  uchar bytes[40] __attribute__((aligned(8)));
  for (int i = 0; i < 40; i++) bytes[i] = in[i] >> 9;
  uint *word = (uint *)((uintptr_t)(bytes + in[get_global_id(0)] % 32 + 3) & ~(uintptr_t)3);
  OWN[0] = *word;
  OWN[1] = (uchar *)word - bytes;
}

typedef struct {
  uchar tag;
  short3 position;
  union {
    float weight;
    uchar parts[4];
  };
  long total;
} Particle;

KERNEL(structs_and_unions) {
  Particle particle = ((global const Particle *)in)[get_global_id(0)];
  particle.parts[particle.tag % 4] = 0x3f;
  OWN[0] = particle.position.z + particle.parts[1];
  OWN[1] = as_uint(particle.weight);
  OWN[2] = particle.total >> particle.tag;
}

typedef struct __attribute__((packed)) {
  uchar kind;
  uint size;
  ushort flags;
} Header;

KERNEL(packed_structs) {
  global const Header *headers = (global const Header *)in;
  global Header *own = (global Header *)OWN + 1;
  *own = headers[in[get_global_id(0)] % 32];
  own[1].size = own->size * own->flags;
}

static void swap(uint *a, uint *b) {
  uint old = *a;
  *a = *b;
  *b = old;
}

// Without an address space, a pointer of OpenCL 2 is generic.
KERNEL(generic_pointers) {
  uint id = get_global_id(0), own[2] = {in[id], in[id + 8]};
  OWN[0] = in[id + 16];
  for (int i = 0; i < 5; i++) swap(in[i] & 1 ? (uint *)OWN : own, own + (in[id + i] & 1));
  OWN[1] = own[0];
  OWN[2] = own[1];
}

KERNEL(wide_vectors) {
  uint16 lanes = ((global const uint16 *)in)[get_global_id(0) % 4];
  uchar16 bytes = as_uchar16(lanes.s0246) >> (uchar)(in[0] & 7);
  *(global uint8 *)OWN = lanes.even * lanes.odd + (uint8)(as_uint4(bytes.sfedcba9876543210), lanes.hi.lo);
}
