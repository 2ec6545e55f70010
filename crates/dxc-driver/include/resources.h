// What all classes of resources here share, and the samplers and buffers.
//
// clang takes a struct for a resource if its first field is a handle, and binds it through the two functions below. A
// header cannot add a method to one of clang's classes, so a macro hides each class that lacks some.
namespace hlsl {
namespace __gpu {

// HLSL cannot spell a pointer, or a char.
typedef __decay(decltype("")) Name;
typedef __remove_cvref(decltype(""[0])) Byte;

#define __GPU_CREATE(Class, function, builtin) \
  static Class function(uint slot, uint space, int count, uint index, Name name) { \
    Class resource; \
    resource.__handle = builtin(resource.__handle, slot, space, count, index, name); \
    __GPU_SHARE_HANDLE \
    return resource; \
  }
#define __GPU_SHARE_HANDLE
#define __GPU_RESOURCE(Class, attributes) \
  __hlsl_resource_t attributes __handle; \
  __GPU_CREATE(Class, __createFromBinding, __builtin_hlsl_resource_handlefrombinding) \
  __GPU_CREATE(Class, __createFromImplicitBinding, __builtin_hlsl_resource_handlefromimplicitbinding)

// clang crashes on a handle without a contained type among a template's arguments.
#define __GPU_SAMPLER [[hlsl::resource_class(Sampler)]] [[hlsl::contained_type(float)]]
struct SamplerState { __GPU_RESOURCE(SamplerState, __GPU_SAMPLER) };
struct SamplerComparisonState { __GPU_RESOURCE(SamplerComparisonState, __GPU_SAMPLER) };

#define __GPU_AT(T) __builtin_hlsl_resource_getpointer_typed(__handle, offset, (__decay(T[1]))0)[0]
#define __GPU_WORDS(suffix, T) \
  T Load##suffix(uint offset) const { return __GPU_AT(T); } \
  void Store##suffix(uint offset, T value) const { __GPU_AT(T) = value; }
#define __GPU_BYTE_ATOMIC(name, signed_opcode, unsigned_opcode) \
  template <typename V> void __gpu_Interlocked##name(uint offset, V value) const { \
    atomic(__is_signed(V) ? signed_opcode : unsigned_opcode, (uint)__GPU_AT(uint), (uint)value); \
  } \
  template <typename V, typename O> void __gpu_Interlocked##name(uint offset, V value, out O original) const { \
    original = (O)atomic(__is_signed(V) ? signed_opcode : unsigned_opcode, (uint)__GPU_AT(uint), (uint)value); \
  }
#define __GPU_BYTE_ATOMICS \
  __GPU_ATOMICS(__GPU_BYTE_ATOMIC) \
  void __gpu_InterlockedCompareStore(uint offset, uint expected, uint value) const { \
    atomic(230, (uint)__GPU_AT(uint), value, expected); \
  } \
  template <typename O> void __gpu_InterlockedCompareExchange(uint offset, uint expected, uint value, out O original) const { \
    original = (O)atomic(230, (uint)__GPU_AT(uint), value, expected); \
  }
#define __GPU_BYTES(Class) \
  struct Class { \
    __GPU_RESOURCE(Class, [[hlsl::resource_class(UAV)]] [[hlsl::raw_buffer]] [[hlsl::contained_type(Byte)]]) \
    __GPU_WORDS(, uint) __GPU_WORDS(2, uint2) __GPU_WORDS(3, uint3) __GPU_WORDS(4, uint4) \
    template <typename T> T Load(uint offset) const { return __GPU_AT(T); } \
    template <typename T> void Store(uint offset, T value) const { __GPU_AT(T) = value; } \
    void GetDimensions(out uint bytes) const { __builtin_hlsl_resource_getdimensions_x(__handle, bytes); } \
    __GPU_BYTE_ATOMICS \
  };
__GPU_BYTES(RWByteAddressBuffer)
__GPU_BYTES(RasterizerOrderedByteAddressBuffer)
#ifdef __gpu_uses_Interlocked
#define RWByteAddressBuffer __gpu::RWByteAddressBuffer
#endif
#define RasterizerOrderedByteAddressBuffer __gpu::RasterizerOrderedByteAddressBuffer

} // namespace __gpu
} // namespace hlsl
