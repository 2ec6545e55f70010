// What clang makes of C for a CPU. Each kernel has 8 words of each buffer to itself, and runs on that CPU too.
#include <math.h>
#include <string.h>

unsigned long get_global_id(unsigned) __asm__("_Z13get_global_idj");
#define KERNEL(name)                                                                 \
  static void name##_lane(unsigned *restrict out, const unsigned *restrict in);      \
  void name(unsigned *restrict out, const unsigned *restrict in) {                   \
    name##_lane(out + 8 * get_global_id(0), in + 8 * get_global_id(0));              \
  }                                                                                  \
  static void name##_lane(unsigned *restrict out, const unsigned *restrict in)

static unsigned bits(float number) {
  unsigned word;
  memcpy(&word, &number, sizeof word);
  return word;
}

KERNEL(bytes) {
  const unsigned char *from = (const unsigned char *)in;
  ((unsigned char *)out)[in[0] % 32] = from[in[1] % 32];
}

static const char *spell(unsigned number) {
  switch (number) {
  case 0: return "zero";
  case 1: return "one";
  case 2: return "two";
  case 3: return "three";
  }
  return "many";
}

// The optimizer keeps the strings in a table of distances.
KERNEL(relative_table) {
  const char *word = spell(in[0] % 5);
  out[0] = word[in[1] % 3];
  out[1] = strlen(word);
}

// With AVX2 this is one store under a mask.
KERNEL(masked) {
#pragma clang loop vectorize_width(8) unroll(disable)
  for (int index = 0; index < 8; index++)
    if (in[index] & 1)
      out[index] = in[index];
}

KERNEL(exact_math) {
  float x = (in[0] >> 8) / 1024.0f + 1, whole;
  int exponent;
  out[0] = bits(sqrtf(x));
  out[1] = bits(ldexpf(x, (int)(in[1] % 60) - 30));
  out[2] = bits(frexpf(x, &exponent)) + exponent;
  out[3] = bits(modff(x, &whole));
  out[4] = bits(whole) + ilogbf(x);
  out[5] = lroundf(x) * 3 + lrintf(-x);
  out[6] = bits(remquof(x, 3, &exponent)) + (exponent & 7);
  out[7] = bits(scalbn(x, 3)) + bits(nearbyintf(x));
}

// rustc makes such aliases of any two functions with one body.
unsigned twice(unsigned number) { return 2 * number; }
unsigned doubled(unsigned number) __attribute__((alias("twice")));
KERNEL(aliased) { out[0] = doubled(in[0]); }
