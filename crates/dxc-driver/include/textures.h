// The textures. clang has three of them, with some of their methods.
//
// The dimensions of a class come from macros, since an attribute cannot take a template's argument. One method calls
// another through `this`, or clang crashes.
namespace hlsl {
namespace __gpu {

static const uint
  OpImageSampleImplicitLod = 87,
  OpImageSampleExplicitLod = 88,
  OpImageSampleDrefImplicitLod = 89,
  OpImageSampleDrefExplicitLod = 90,
  OpImageFetch = 95,
  OpImageGather = 96,
  OpImageDrefGather = 97,
  OpImageRead = 98,
  OpImageQuerySizeLod = 103,
  OpImageQuerySize = 104,
  OpImageQueryLod = 105,
  OpImageQueryLevels = 106,
  OpImageQuerySamples = 107;

// Added to the opcode of a sample or a fetch, it gives that of the sparse form, whose stand-in says whether all is mapped.
static const uint ToSparse = 305 - OpImageSampleImplicitLod;

// The bits of the mask that says which further operands an image instruction has.
static const uint Bias = 1, Lod = 2, Grad = 4, ConstOffset = 8, SampleIndex = 0x40, MinLod = 0x80;

// An image gives four channels of at least 32 bits.
template <typename T, typename Scalar = typename Shape<T>::Scalar>
using Channels = vector<typename Choose<__is_floating_point(Scalar), float,
                        typename Choose<sizeof(Scalar) == 8, Scalar,
                        typename Choose<__is_signed(Scalar), int, uint>::Type>::Type>::Type, 4>;

// In these, the mask is the operand after the coordinate, or after the reference or the channel that follows that.
#define __GPU_SAMPLE(effect, opcode, ...) (T)effect<Channels<T>>(opcode, 1 << 3, __handle, s.__handle, at, __VA_ARGS__)
#define __GPU_COMPARE(effect, opcode, ...) effect<float>(opcode, 1 << 4, __handle, s.__handle, at, reference, __VA_ARGS__)
#define __GPU_GATHER(opcode, which, ...) (Gathered)pure<Channels<T>>(opcode, 1 << 4, __handle, s.__handle, at, which, __VA_ARGS__)
#define __GPU_FETCH(at, ...) (T)pure<Channels<T>>(OpImageFetch, 1 << 2, __handle, at, __VA_ARGS__)

// Each method, with no offset or with one. MORE is the parameter for that, BIT its bit, and OFFSET its operand.
#define __GPU_NO_OFFSET(METHODS, ...) METHODS(__GPU_NONE, 0u, __GPU_NONE, __VA_ARGS__)
#define __GPU_OFFSET(METHODS, ...) METHODS(__GPU_PARAMETER, ConstOffset, __GPU_OPERAND, __VA_ARGS__)
#define __GPU_NONE()
#define __GPU_PARAMETER() , Offset offset
#define __GPU_OPERAND() , offset

#define __GPU_SAMPLES(MORE, BIT, OFFSET, ...) \
  T Sample(SamplerState s, At at MORE()) const { return __GPU_SAMPLE(derivative, OpImageSampleImplicitLod, BIT OFFSET()); } \
  T SampleBias(SamplerState s, At at, float bias MORE()) const { \
    return __GPU_SAMPLE(derivative, OpImageSampleImplicitLod, Bias | BIT, bias OFFSET()); \
  } \
  T SampleLevel(SamplerState s, At at, float level MORE()) const { \
    return __GPU_SAMPLE(pure, OpImageSampleExplicitLod, Lod | BIT, level OFFSET()); \
  } \
  T SampleGrad(SamplerState s, At at, Gradient x, Gradient y MORE()) const { \
    return __GPU_SAMPLE(pure, OpImageSampleExplicitLod, Grad | BIT, x, y OFFSET()); \
  } \
  float SampleCmp(SamplerComparisonState s, At at, float reference MORE()) const { \
    return __GPU_COMPARE(derivative, OpImageSampleDrefImplicitLod, BIT OFFSET()); \
  } \
  float SampleCmpLevel(SamplerComparisonState s, At at, float reference, float level MORE()) const { \
    return __GPU_COMPARE(pure, OpImageSampleDrefExplicitLod, Lod | BIT, level OFFSET()); \
  } \
  float SampleCmpLevelZero(SamplerComparisonState s, At at, float reference MORE()) const { \
    return __GPU_COMPARE(pure, OpImageSampleDrefExplicitLod, Lod | BIT, 0.0f OFFSET()); \
  }

// The same with a least level of detail.
#define __GPU_CLAMPED(MORE, BIT, OFFSET, ...) \
  T Sample(SamplerState s, At at MORE(), float least) const { \
    return __GPU_SAMPLE(derivative, OpImageSampleImplicitLod, MinLod | BIT OFFSET(), least); \
  } \
  T SampleBias(SamplerState s, At at, float bias MORE(), float least) const { \
    return __GPU_SAMPLE(derivative, OpImageSampleImplicitLod, MinLod | Bias | BIT, bias OFFSET(), least); \
  } \
  T SampleGrad(SamplerState s, At at, Gradient x, Gradient y MORE(), float least) const { \
    return __GPU_SAMPLE(pure, OpImageSampleExplicitLod, MinLod | Grad | BIT, x, y OFFSET(), least); \
  } \
  float SampleCmp(SamplerComparisonState s, At at, float reference MORE(), float least) const { \
    return __GPU_COMPARE(derivative, OpImageSampleDrefImplicitLod, MinLod | BIT OFFSET(), least); \
  }

// The same with a status, for CheckAccessFullyMapped.
#define __GPU_STATUS(effect, opcode, ...) effect<bool>(opcode + ToSparse, 1 << 3, __handle, s.__handle, at, __VA_ARGS__)
#define __GPU_SPARSE(MORE, BIT, OFFSET, ...) \
  T Sample(SamplerState s, At at MORE(), float least, out uint status) const { \
    status = __GPU_STATUS(derivative, OpImageSampleImplicitLod, MinLod | BIT OFFSET(), least); \
    return this.Sample(s, at OFFSET(), least); \
  } \
  T SampleBias(SamplerState s, At at, float bias MORE(), float least, out uint status) const { \
    status = __GPU_STATUS(derivative, OpImageSampleImplicitLod, MinLod | Bias | BIT, bias OFFSET(), least); \
    return this.SampleBias(s, at, bias OFFSET(), least); \
  } \
  T SampleLevel(SamplerState s, At at, float level MORE(), out uint status) const { \
    status = __GPU_STATUS(pure, OpImageSampleExplicitLod, Lod | BIT, level OFFSET()); \
    return this.SampleLevel(s, at, level OFFSET()); \
  } \
  T SampleGrad(SamplerState s, At at, Gradient x, Gradient y MORE(), float least, out uint status) const { \
    status = __GPU_STATUS(pure, OpImageSampleExplicitLod, MinLod | Grad | BIT, x, y OFFSET(), least); \
    return this.SampleGrad(s, at, x, y OFFSET(), least); \
  }
#define __GPU_FETCH_STATUS(at, ...) pure<bool>(OpImageFetch + ToSparse, 1 << 2, __handle, at, __VA_ARGS__)

#define __GPU_GATHERS(MORE, BIT, OFFSET, name, channel) \
  Gathered Gather##name(SamplerState s, At at MORE()) const { return __GPU_GATHER(OpImageGather, channel, BIT OFFSET()); }
#define __GPU_GATHERS_COMPARED(MORE, BIT, OFFSET, name) \
  Gathered GatherCmp##name(SamplerComparisonState s, At at, float reference MORE()) const { \
    return __GPU_GATHER(OpImageDrefGather, reference, BIT OFFSET()); \
  }
#define __GPU_ALL_GATHERS(WITH) \
  WITH(__GPU_GATHERS, , 0) WITH(__GPU_GATHERS, Red, 0) WITH(__GPU_GATHERS, Green, 1) WITH(__GPU_GATHERS, Blue, 2) \
  WITH(__GPU_GATHERS, Alpha, 3) WITH(__GPU_GATHERS_COMPARED, ) WITH(__GPU_GATHERS_COMPARED, Red)

// Each texel of a gather may have an offset of its own. Of the four at one offset, w is the one that it names.
#define __GPU_GATHER_APART(name) \
  Gathered Gather##name(SamplerState s, At at, int2 a, int2 b, int2 c, int2 d) const { \
    return Gathered(this.Gather##name(s, at, a).w, this.Gather##name(s, at, b).w, this.Gather##name(s, at, c).w, \
                    this.Gather##name(s, at, d).w); \
  }

// GetDimensions, for each count of sizes. The arguments are the parameters that go before and after those, and the code.
#define __GPU_SIZES_1(BEFORE, AFTER, query, more) \
  template <typename X, typename L = uint> void GetDimensions(BEFORE() out X x AFTER()) const { x = (X)query(uint); more }
#define __GPU_SIZES_2(BEFORE, AFTER, query, more) \
  template <typename X, typename Y, typename L = uint> void GetDimensions(BEFORE() out X x, out Y y AFTER()) const { \
    uint2 size = query(uint2); x = (X)size.x; y = (Y)size.y; more \
  }
#define __GPU_SIZES_3(BEFORE, AFTER, query, more) \
  template <typename X, typename Y, typename Z, typename L = uint> \
  void GetDimensions(BEFORE() out X x, out Y y, out Z z AFTER()) const { \
    uint3 size = query(uint3); x = (X)size.x; y = (Y)size.y; z = (Z)size.z; more \
  }
#define __GPU_LEVEL() uint level,
#define __GPU_COUNT() , out L count
#define __GPU_SIZE(Size) pure<Size>(OpImageQuerySize, 0, __handle)
#define __GPU_TOP_SIZE(Size) pure<Size>(OpImageQuerySizeLod, 0, __handle, 0u)
#define __GPU_LEVEL_SIZE(Size) pure<Size>(OpImageQuerySizeLod, 0, __handle, level)

#define __GPU_IMAGE(access, dimensions) [[hlsl::resource_class(access)]] [[hlsl::contained_type(T)]] dimensions
#define __GPU_FLAT(name) [[hlsl::dimension(name)]]
#define __GPU_LAYERS(name) [[hlsl::dimension(name)]] [[hlsl::is_array]]

// A coordinate has `lanes`, of which `axes` are no layer. GetDimensions gives `sizes`.
#define __GPU_COORDINATES(lanes, axes) \
  typedef typename Make<float, 0, lanes>::Type At; \
  typedef typename Make<uint, 0, lanes>::Type Index; \
  typedef typename Make<float, 0, axes>::Type Gradient; \
  typedef typename Make<int, 0, axes>::Type Offset; \
  typedef vector<typename Shape<T>::Scalar, 4> Gathered;

#define __GPU_SAMPLED(Class, dimensions, lanes, axes, sizes) \
  __GPU_RESOURCE(Class, __GPU_IMAGE(SRV, dimensions)) \
  __GPU_COORDINATES(lanes, axes) \
  __GPU_NO_OFFSET(__GPU_SAMPLES, ) \
  __GPU_SIZES_##sizes(__GPU_NONE, __GPU_NONE, __GPU_TOP_SIZE, ) \
  __GPU_SIZES_##sizes(__GPU_LEVEL, __GPU_COUNT, __GPU_LEVEL_SIZE, count = (L)pure<uint>(OpImageQueryLevels, 0, __handle);) \
  template <typename S> float CalculateLevelOfDetail(S s, Gradient at) const { \
    return derivative<float2>(OpImageQueryLod, 0, __handle, s.__handle, at).x; \
  } \
  template <typename S> float CalculateLevelOfDetailUnclamped(S s, Gradient at) const { \
    return derivative<float2>(OpImageQueryLod, 0, __handle, s.__handle, at).y; \
  }

// `texture.mips[level][at]`.
#ifdef __gpu_uses_mips
#define __GPU_MIPS(dimensions) \
  struct Level { \
    __hlsl_resource_t __GPU_IMAGE(SRV, dimensions) __handle; \
    uint level; \
    T operator[](Index at) const { return __GPU_FETCH(at, Lod, level); } \
  }; \
  struct Levels { \
    __hlsl_resource_t __GPU_IMAGE(SRV, dimensions) __handle; \
    Level operator[](uint level) const { Level chosen; chosen.__handle = __handle; chosen.level = level; return chosen; } \
  } mips;
#undef __GPU_SHARE_HANDLE
#define __GPU_SHARE_HANDLE resource.mips.__handle = resource.__handle;
#else
#define __GPU_MIPS(dimensions)
#endif

// Load takes the level after the coordinate. `moved` adds the offset to all but a layer.
#define __GPU_TEXTURE(Class, dimensions, lanes, axes, moved) \
  __GPU_SAMPLED(Class, dimensions, lanes, axes, lanes) \
  __GPU_OFFSET(__GPU_SAMPLES, ) \
  __GPU_OFFSET(__GPU_CLAMPED, ) \
  __GPU_OFFSET(__GPU_SPARSE, ) \
  __GPU_MIPS(dimensions) \
  T operator[](Index at) const { return __GPU_FETCH(at, Lod, 0); } \
  T Load(vector<int, lanes + 1> at) const { return __GPU_FETCH((Index)at, Lod, at[lanes]); } \
  T Load(vector<int, lanes + 1> at, Offset offset) const { at.moved += offset; return this.Load(at); } \
  T Load(vector<int, lanes + 1> at, Offset offset, out uint status) const { \
    at.moved += offset; \
    status = __GPU_FETCH_STATUS((Index)at, Lod, at[lanes]); \
    return this.Load(at); \
  }

#define __GPU_GATHERS_2D \
  __GPU_ALL_GATHERS(__GPU_NO_OFFSET) __GPU_ALL_GATHERS(__GPU_OFFSET) \
  __GPU_GATHER_APART(Red) __GPU_GATHER_APART(Green) __GPU_GATHER_APART(Blue) __GPU_GATHER_APART(Alpha)

#define __GPU_CUBE(Class, dimensions, lanes, sizes) \
  __GPU_SAMPLED(Class, dimensions, lanes, 3, sizes) \
  __GPU_NO_OFFSET(__GPU_CLAMPED, ) __GPU_NO_OFFSET(__GPU_SPARSE, ) __GPU_ALL_GATHERS(__GPU_NO_OFFSET)

// No attribute says "multisampled" or "input attachment". The plugin goes by the names of these classes.
#define __GPU_MULTISAMPLED(Class, dimensions, lanes) \
  __GPU_RESOURCE(Class, __GPU_IMAGE(SRV, dimensions)) \
  __GPU_COORDINATES(lanes, 2) \
  __GPU_SIZES_##lanes(__GPU_NONE, __GPU_COUNT, __GPU_SIZE, count = (L)pure<uint>(OpImageQuerySamples, 0, __handle);) \
  T Load(vector<int, lanes> at, int index) const { return __GPU_FETCH(at, SampleIndex, index); } \
  T Load(vector<int, lanes> at, int index, int2 offset) const { at.xy += offset; return this.Load(at, index); } \
  T Load(vector<int, lanes> at, int index, int2 offset, out uint status) const { \
    at.xy += offset; \
    status = __GPU_FETCH_STATUS(at, SampleIndex, index); \
    return this.Load(at, index); \
  } \
  T operator[](Index at) const { return this.Load(at, 0); }

#define __GPU_WRITABLE(Class, dimensions, lanes) \
  __GPU_RESOURCE(Class, __GPU_IMAGE(UAV, dimensions)) \
  typedef typename Make<uint, 0, lanes>::Type Index; \
  __GPU_SIZES_##lanes(__GPU_NONE, __GPU_NONE, __GPU_SIZE, ) \
  decltype(__builtin_hlsl_resource_getpointer(__handle, Index())[0]) operator[](Index at) const { \
    return __builtin_hlsl_resource_getpointer(__handle, at)[0]; \
  } \
  T Load(Index at) const { return this.operator[](at); }

template <typename T = float4> struct Texture1D { __GPU_TEXTURE(Texture1D, __GPU_FLAT("1D"), 1, 1, x) };
template <typename T = float4> struct Texture1DArray { __GPU_TEXTURE(Texture1DArray, __GPU_LAYERS("1D"), 2, 1, x) };
template <typename T = float4> struct Texture2D { __GPU_TEXTURE(Texture2D, __GPU_FLAT("2D"), 2, 2, xy) __GPU_GATHERS_2D };
template <typename T = float4> struct Texture2DArray { __GPU_TEXTURE(Texture2DArray, __GPU_LAYERS("2D"), 3, 2, xy) __GPU_GATHERS_2D };
template <typename T = float4> struct Texture3D { __GPU_TEXTURE(Texture3D, __GPU_FLAT("3D"), 3, 3, xyz) };

#undef __GPU_SHARE_HANDLE
#define __GPU_SHARE_HANDLE

template <typename T = float4> struct TextureCube { __GPU_CUBE(TextureCube, __GPU_FLAT("Cube"), 3, 2) };
// The back end gives up on an array of cubes, so the plugin sets that dimension by the name of the class.
template <typename T = float4> struct TextureCubeArray { __GPU_CUBE(TextureCubeArray, __GPU_LAYERS("2D"), 4, 3) };
template <typename T = float4, int = 0> struct Texture2DMS { __GPU_MULTISAMPLED(Texture2DMS, __GPU_FLAT("2D"), 2) };
template <typename T = float4, int = 0> struct Texture2DMSArray { __GPU_MULTISAMPLED(Texture2DMSArray, __GPU_LAYERS("2D"), 3) };
template <typename T = float4> struct RWTexture1D { __GPU_WRITABLE(RWTexture1D, __GPU_FLAT("1D"), 1) };
template <typename T = float4> struct RWTexture1DArray { __GPU_WRITABLE(RWTexture1DArray, __GPU_LAYERS("1D"), 2) };
template <typename T = float4> struct RWTexture2D { __GPU_WRITABLE(RWTexture2D, __GPU_FLAT("2D"), 2) };
template <typename T = float4> struct RWTexture2DArray { __GPU_WRITABLE(RWTexture2DArray, __GPU_LAYERS("2D"), 3) };
template <typename T = float4> struct RWTexture3D { __GPU_WRITABLE(RWTexture3D, __GPU_FLAT("3D"), 3) };
template <typename T = float4> struct RasterizerOrderedTexture1D { __GPU_WRITABLE(RasterizerOrderedTexture1D, __GPU_FLAT("1D"), 1) };
template <typename T = float4> struct RasterizerOrderedTexture1DArray { __GPU_WRITABLE(RasterizerOrderedTexture1DArray, __GPU_LAYERS("1D"), 2) };
template <typename T = float4> struct RasterizerOrderedTexture2D { __GPU_WRITABLE(RasterizerOrderedTexture2D, __GPU_FLAT("2D"), 2) };
template <typename T = float4> struct RasterizerOrderedTexture2DArray { __GPU_WRITABLE(RasterizerOrderedTexture2DArray, __GPU_LAYERS("2D"), 3) };
template <typename T = float4> struct RasterizerOrderedTexture3D { __GPU_WRITABLE(RasterizerOrderedTexture3D, __GPU_FLAT("3D"), 3) };
template <typename T = float4> struct SubpassInput {
  __GPU_RESOURCE(SubpassInput, __GPU_IMAGE(SRV, __GPU_FLAT("2D")))
  T SubpassLoad() const { return (T)reads<Channels<T>>(OpImageRead, 0, __handle, int2(0, 0)); }
};
template <typename T = float4> struct SubpassInputMS {
  __GPU_RESOURCE(SubpassInputMS, __GPU_IMAGE(SRV, __GPU_FLAT("2D")))
  T SubpassLoad(int index) const { return (T)reads<Channels<T>>(OpImageRead, 1 << 2, __handle, int2(0, 0), SampleIndex, index); }
};

} // namespace __gpu
} // namespace hlsl

#define Texture1D __gpu::Texture1D
#define Texture1DArray __gpu::Texture1DArray
#define Texture2D __gpu::Texture2D
#define Texture2DArray __gpu::Texture2DArray
#define Texture3D __gpu::Texture3D
#define TextureCube __gpu::TextureCube
#define TextureCubeArray __gpu::TextureCubeArray
#define Texture2DMS __gpu::Texture2DMS
#define Texture2DMSArray __gpu::Texture2DMSArray
#define RWTexture1D __gpu::RWTexture1D
#define RWTexture1DArray __gpu::RWTexture1DArray
#define RWTexture2D __gpu::RWTexture2D
#define RWTexture2DArray __gpu::RWTexture2DArray
#define RWTexture3D __gpu::RWTexture3D
#define RasterizerOrderedTexture1D __gpu::RasterizerOrderedTexture1D
#define RasterizerOrderedTexture1DArray __gpu::RasterizerOrderedTexture1DArray
#define RasterizerOrderedTexture2D __gpu::RasterizerOrderedTexture2D
#define RasterizerOrderedTexture2DArray __gpu::RasterizerOrderedTexture2DArray
#define RasterizerOrderedTexture3D __gpu::RasterizerOrderedTexture3D
#define SubpassInput __gpu::SubpassInput
#define SubpassInputMS __gpu::SubpassInputMS
#define SamplerState __gpu::SamplerState
#define SamplerComparisonState __gpu::SamplerComparisonState
