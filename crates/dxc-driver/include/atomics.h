// The Interlocked functions. HLSL has no references, so each takes its destination by value, and the plugin finds
// where that was read from. The macros hide clang's two, which cannot take a lane of a vector.
namespace hlsl {
namespace __gpu {
template <typename T, typename... Expected> T atomic(uint opcode, T destination, T value, Expected... expected);
}

// The opcodes are SPIR-V's, for a signed destination and for an unsigned one.
#define __GPU_ATOMICS(ATOMIC) \
  ATOMIC(Add, 234, 234) ATOMIC(Min, 236, 237) ATOMIC(Max, 238, 239) ATOMIC(And, 240, 240) ATOMIC(Or, 241, 241) \
  ATOMIC(Xor, 242, 242) ATOMIC(Exchange, 229, 229)

#define __GPU_ATOMIC(name, signed_opcode, unsigned_opcode) \
  template <typename T, typename V> \
  typename __gpu::Only<__is_integral(T) || signed_opcode == 229, void>::Type __gpu_Interlocked##name(T destination, V value) { \
    __gpu::atomic(__is_signed(T) ? signed_opcode : unsigned_opcode, destination, (T)value); \
  } \
  template <typename T, typename V, typename O> \
  typename __gpu::Only<__is_integral(T) || signed_opcode == 229, void>::Type \
  __gpu_Interlocked##name(T destination, V value, out O original) { \
    original = (O)__gpu::atomic(__is_signed(T) ? signed_opcode : unsigned_opcode, destination, (T)value); \
  }
__GPU_ATOMICS(__GPU_ATOMIC)

template <typename T, typename E, typename V> void __gpu_InterlockedCompareStore(T destination, E expected, V value) {
  __gpu::atomic(230, destination, (T)value, (T)expected);
}
template <typename T, typename E, typename V, typename O>
void __gpu_InterlockedCompareExchange(T destination, E expected, V value, out O original) {
  original = (O)__gpu::atomic(230, destination, (T)value, (T)expected);
}
} // namespace hlsl

#define InterlockedAdd(...) __gpu_InterlockedAdd(__VA_ARGS__)
#define InterlockedMin(...) __gpu_InterlockedMin(__VA_ARGS__)
#define InterlockedMax(...) __gpu_InterlockedMax(__VA_ARGS__)
#define InterlockedAnd(...) __gpu_InterlockedAnd(__VA_ARGS__)
#define InterlockedOr(...) __gpu_InterlockedOr(__VA_ARGS__)
#define InterlockedXor(...) __gpu_InterlockedXor(__VA_ARGS__)
#define InterlockedExchange(...) __gpu_InterlockedExchange(__VA_ARGS__)
#define InterlockedCompareStore(...) __gpu_InterlockedCompareStore(__VA_ARGS__)
#define InterlockedCompareExchange(...) __gpu_InterlockedCompareExchange(__VA_ARGS__)
