// The intrinsics that clang lacks.
namespace hlsl {

template <typename T, typename S, typename C> void sincos(T angle, out S sine, out C cosine) {
  sine = (S)sin(angle);
  cosine = (C)cos(angle);
}

template <typename A, typename W, typename T = __gpu::Target<__gpu::Real, A>> T modf(A x, out W whole) {
  whole = (W)trunc((T)x);
  return select(isinf((T)x), (T)0, (T)x - trunc((T)x));
}

template <typename A, typename E, typename T = __gpu::Like<float, A>> T frexp(A x, out E exponent) {
  __gpu::Like<uint, A> bits = asuint((T)x), biased = bits >> 23 & 0xff;
  exponent = (E)select(biased == 0, (__gpu::Ints<A>)0, (__gpu::Ints<A>)biased - 126);
  return select(biased == 0, (T)0, asfloat((bits & 0x807fffff) | 0x3f000000));
}

template <typename T> __gpu::Bools<T> isfinite(T x) { return !or(isinf(x), isnan(x)); }

template <typename T> T determinant(matrix<T, 1, 1> m) { return m[0][0]; }
template <typename T> T determinant(matrix<T, 2, 2> m) { return m[0][0] * m[1][1] - m[0][1] * m[1][0]; }
template <typename T> T determinant(matrix<T, 3, 3> m) { return dot(m[0], cross(m[1], m[2])); }
template <typename T> T determinant(matrix<T, 4, 4> m) {
  vector<T, 4> a = m[1], b = m[2], c = m[3];
  vector<T, 4> minors = vector<T, 4>(dot(a.yzw, cross(b.yzw, c.yzw)), -dot(a.xzw, cross(b.xzw, c.xzw)),
                                     dot(a.xyw, cross(b.xyw, c.xyw)), -dot(a.xyz, cross(b.xyz, c.xyz)));
  return dot(m[0], minors);
}

#ifdef __HLSL_ENABLE_16_BIT
template <typename T> __gpu::Like<half, T> asfloat16(T bits) { return __builtin_bit_cast(__gpu::Like<half, T>, bits); }
#endif

// clang takes a vector of unsigned integers for signed, so each lane is reduced on its own.
#define __GPU_REDUCE(name)                                                                                             \
  template <typename T> T __gpu_##name(T value) { return name(value); }                                                \
  template <typename T, int N> vector<T, N> __gpu_##name(vector<T, N> value) {                                         \
    [unroll] for (int lane = 0; lane < N; ++lane) value[lane] = name((T)value[lane]);                                  \
    return value;                                                                                                      \
  }
__GPU_REDUCE(WaveActiveMax)
__GPU_REDUCE(WaveActiveMin)
#define WaveActiveMax(...) __gpu_WaveActiveMax(__VA_ARGS__)
#define WaveActiveMin(...) __gpu_WaveActiveMin(__VA_ARGS__)

// The operand 3 is the scope `Subgroup`.
template <typename T> typename __gpu::Only<__gpu::Shape<T>::rows == 0, T>::Type WaveReadLaneFirst(T value) {
  return __gpu::wave<T>(338 /* OpGroupNonUniformBroadcastFirst */, 0, 3u, value);
}

// Before SPIR-V 1.5 the lane of a broadcast must be a constant, so each is read and one is selected.
template <typename T> typename __gpu::Only<__gpu::Shape<T>::rows == 0, T>::Type QuadReadLaneAt(T value, uint lane) {
  const uint broadcast = 365; // OpGroupNonUniformQuadBroadcast
  T first = __gpu::wave<T>(broadcast, 0, 3u, value, 0u), second = __gpu::wave<T>(broadcast, 0, 3u, value, 1u);
  T third = __gpu::wave<T>(broadcast, 0, 3u, value, 2u), fourth = __gpu::wave<T>(broadcast, 0, 3u, value, 3u);
  return lane == 0 ? first : lane == 1 ? second : lane == 2 ? third : fourth;
}

inline bool IsHelperLane() { return __gpu::writes<bool>(5381 /* OpIsHelperInvocationEXT */, 0); }

} // namespace hlsl
