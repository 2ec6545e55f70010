// What every shader gets: the names of types that clang lacks, and the ways to speak to the plugin.

namespace hlsl {
namespace __gpu {

// The entry point that clang is given passes the user's to this.
template <typename Function> void keep(Function);

// A call of one of these is one SPIR-V instruction. Its arguments are the opcode, a bit for each operand that is a
// literal, and the operands. The name says what the optimizer must know of it.
template <typename Result, typename... Operands> Result pure(uint, uint, Operands...);
template <typename Result, typename... Operands> Result reads(uint, uint, Operands...);
template <typename Result, typename... Operands> Result writes(uint, uint, Operands...);
template <typename Result, typename... Operands> Result derivative(uint, uint, Operands...);
template <typename Result, typename... Operands> Result wave(uint, uint, Operands...);

template <bool Condition, typename T, typename Otherwise> struct Choose { typedef T Type; };
template <typename T, typename Otherwise> struct Choose<false, T, Otherwise> { typedef Otherwise Type; };
template <bool Condition, typename T> struct Only {};
template <typename T> struct Only<true, T> { typedef T Type; };

// The parts of a scalar, a vector or a matrix. Only a matrix has rows. Any other type has no members here, so a
// template that asks for them does not apply to it.
template <typename T, bool = __is_arithmetic(T)> struct Shape {};
template <typename T> struct Shape<T, true> {
  typedef T Scalar;
  static const int rows = 0, lanes = 1;
};
template <typename T, int N> struct Shape<vector<T, N>, false> {
  typedef T Scalar;
  static const int rows = 0, lanes = N;
};
template <typename T, int R, int C> struct Shape<matrix<T, R, C>, false> {
  typedef T Scalar;
  static const int rows = R, lanes = C;
};

// The type of these parts.
template <typename T, int Rows, int Lanes> struct Make { typedef matrix<T, Rows, Lanes> Type; };
template <typename T, int Lanes> struct Make<T, 0, Lanes> { typedef vector<T, Lanes> Type; };
template <typename T> struct Make<T, 0, 1> { typedef T Type; };

// The type of T's shape, with another scalar.
template <typename Scalar, typename T> using Like = typename Make<Scalar, Shape<T>::rows, Shape<T>::lanes>::Type;

} // namespace __gpu

#define __GPU_VECTORS(name, scalar, rows) \
  typedef vector<scalar, rows> name##rows; \
  typedef matrix<scalar, rows, 1> name##rows##x1; \
  typedef matrix<scalar, rows, 2> name##rows##x2; \
  typedef matrix<scalar, rows, 3> name##rows##x3; \
  typedef matrix<scalar, rows, 4> name##rows##x4;
#define __GPU_TYPES(name, scalar) \
  typedef scalar name; \
  __GPU_VECTORS(name, scalar, 1) __GPU_VECTORS(name, scalar, 2) __GPU_VECTORS(name, scalar, 3) __GPU_VECTORS(name, scalar, 4)

__GPU_TYPES(dword, uint)

// A minimum precision may be exceeded. Without 16-bit types, a half has 32 bits.
__GPU_TYPES(min16float, half)
__GPU_TYPES(min10float, half)
#ifdef __HLSL_ENABLE_16_BIT
__GPU_TYPES(min16int, int16_t)
__GPU_TYPES(min12int, int16_t)
__GPU_TYPES(min16uint, uint16_t)
#else
__GPU_TYPES(min16int, int)
__GPU_TYPES(min12int, int)
__GPU_TYPES(min16uint, uint)
#endif

// A file may hold shaders of the stages that cannot be compiled, beside the one that is asked for. These let it parse.
template <typename T, int N> struct InputPatch { T operator[](uint) const; };
template <typename T, int N> struct OutputPatch { T operator[](uint) const; };
#define __GPU_STREAM(name) template <typename T> struct name { void Append(T); void RestartStrip(); };
__GPU_STREAM(PointStream)
__GPU_STREAM(LineStream)
__GPU_STREAM(TriangleStream)

} // namespace hlsl

#define discard ::hlsl::clip(-1.0f)
