// clang's intrinsics take arguments of one type, and few take matrices. dxc first converts all to a common type.
//
// Each template here applies only where clang has no exact overload, converts, and calls clang's.
namespace hlsl {
namespace __gpu {

// The scalar that an intrinsic computes in: the common one of its arguments, or for some always a floating-point one.
template <typename T> struct Any { typedef typename Choose<__is_same(T, bool), int, T>::Type Type; };
template <typename T> struct Real { typedef typename Choose<__is_same(T, half), half, float>::Type Type; };
template <typename T> struct Kept { typedef T Type; };

template <typename A, typename B> struct Promoted { typedef decltype(A() + B()) Type; };
template <typename A> struct Promoted<A, A> { typedef A Type; };

// A scalar fills a vector or a matrix, and the longer of two is cut.
template <int A, int B, int Scalar> struct Least { static const int value = A == Scalar ? B : B == Scalar || A < B ? A : B; };

template <typename A, typename B>
using Common = typename Make<typename Promoted<typename Shape<A>::Scalar, typename Shape<B>::Scalar>::Type,
                             Least<Shape<A>::rows, Shape<B>::rows, 0>::value,
                             Least<Shape<A>::lanes, Shape<B>::lanes, 1>::value>::Type;

template <template <typename> class Kind, typename A, typename B = A, typename C = A>
using Target = Like<typename Kind<typename Shape<Common<Common<A, B>, C>>::Scalar>::Type, Common<Common<A, B>, C>>;

// T, if it is a scalar or a vector that some argument must be converted to.
template <typename T, typename A, typename B = A, typename C = A>
using Converted = typename Only<Shape<T>::rows == 0 && !(__is_same(T, A) && __is_same(T, B) && __is_same(T, C)), T>::Type;

// T, if it is a matrix.
template <typename T> using ByRows = typename Only<Shape<T>::rows != 0, T>::Type;

template <typename T> using Same = T;
template <typename T> using OneLane = typename Shape<T>::Scalar;
template <typename T> using Bools = Like<bool, T>;
template <typename T> using Ints = Like<int, T>;

} // namespace __gpu

#define __GPU_ROWS(Result, row) \
  { \
    Result result; \
    [unroll] for (int r = 0; r < __gpu::Shape<T>::rows; r++) result[r] = row; \
    return result; \
  }

#define __GPU_CONVERT_1(name, Kind, Result) \
  template <typename A, typename T = __gpu::Converted<__gpu::Target<__gpu::Kind, A>, A>> \
  __gpu::Result<T> name(A a) { return name((T)a); }
#define __GPU_CONVERT_2(name, Kind, Result) \
  template <typename A, typename B, typename T = __gpu::Converted<__gpu::Target<__gpu::Kind, A, B>, A, B>> \
  __gpu::Result<T> name(A a, B b) { return name((T)a, (T)b); }
#define __GPU_CONVERT_3(name, Kind) \
  template <typename A, typename B, typename C, typename T = __gpu::Converted<__gpu::Target<__gpu::Kind, A, B, C>, A, B, C>> \
  T name(A a, B b, C c) { return name((T)a, (T)b, (T)c); }

// These work lane by lane, and so on a matrix row by row.
#define __GPU_LANES_1(name, Kind, Result) \
  __GPU_CONVERT_1(name, Kind, Result) \
  template <typename A, typename T = __gpu::ByRows<__gpu::Target<__gpu::Kind, A>>, int = 0> \
  __gpu::Result<T> name(A a) __GPU_ROWS(__gpu::Result<T>, name(((T)a)[r]))
#define __GPU_LANES_2(name, Kind) \
  __GPU_CONVERT_2(name, Kind, Same) \
  template <typename A, typename B, typename T = __gpu::ByRows<__gpu::Target<__gpu::Kind, A, B>>, int = 0> \
  T name(A a, B b) __GPU_ROWS(T, name(((T)a)[r], ((T)b)[r]))
#define __GPU_LANES_3(name, Kind) \
  __GPU_CONVERT_3(name, Kind) \
  template <typename A, typename B, typename C, typename T = __gpu::ByRows<__gpu::Target<__gpu::Kind, A, B, C>>, int = 0> \
  T name(A a, B b, C c) __GPU_ROWS(T, name(((T)a)[r], ((T)b)[r], ((T)c)[r]))

__GPU_LANES_1(abs, Any, Same)
__GPU_LANES_1(acos, Real, Same)
__GPU_LANES_1(asin, Real, Same)
__GPU_LANES_1(atan, Real, Same)
__GPU_LANES_1(ceil, Real, Same)
__GPU_LANES_1(cos, Real, Same)
__GPU_LANES_1(cosh, Real, Same)
__GPU_LANES_1(ddx, Real, Same)
__GPU_LANES_1(ddx_coarse, Real, Same)
__GPU_LANES_1(ddx_fine, Real, Same)
__GPU_LANES_1(ddy, Real, Same)
__GPU_LANES_1(ddy_coarse, Real, Same)
__GPU_LANES_1(ddy_fine, Real, Same)
__GPU_LANES_1(degrees, Real, Same)
__GPU_LANES_1(exp, Real, Same)
__GPU_LANES_1(exp2, Real, Same)
__GPU_LANES_1(floor, Real, Same)
__GPU_LANES_1(frac, Real, Same)
__GPU_LANES_1(fwidth, Real, Same)
__GPU_LANES_1(isinf, Real, Bools)
__GPU_LANES_1(isnan, Real, Bools)
__GPU_LANES_1(log, Real, Same)
__GPU_LANES_1(log10, Real, Same)
__GPU_LANES_1(log2, Real, Same)
__GPU_LANES_1(radians, Real, Same)
__GPU_LANES_1(rcp, Real, Same)
__GPU_LANES_1(round, Real, Same)
__GPU_LANES_1(rsqrt, Real, Same)
__GPU_LANES_1(saturate, Real, Same)
__GPU_LANES_1(sign, Any, Ints)
__GPU_LANES_1(sin, Real, Same)
__GPU_LANES_1(sinh, Real, Same)
__GPU_LANES_1(sqrt, Real, Same)
__GPU_LANES_1(tan, Real, Same)
__GPU_LANES_1(tanh, Real, Same)
__GPU_LANES_1(trunc, Real, Same)
__GPU_CONVERT_1(length, Real, OneLane)
__GPU_CONVERT_1(normalize, Real, Same)

__GPU_LANES_2(atan2, Real)
__GPU_LANES_2(fmod, Real)
__GPU_LANES_2(ldexp, Real)
__GPU_LANES_2(max, Any)
__GPU_LANES_2(min, Any)
__GPU_LANES_2(pow, Real)
__GPU_LANES_2(step, Real)
__GPU_CONVERT_2(cross, Real, Same)
__GPU_CONVERT_2(distance, Real, OneLane)
__GPU_CONVERT_2(dot, Any, OneLane)
__GPU_CONVERT_2(reflect, Real, Same)

__GPU_LANES_3(clamp, Any)
__GPU_LANES_3(lerp, Real)
__GPU_LANES_3(mad, Any)
__GPU_LANES_3(smoothstep, Real)
__GPU_CONVERT_3(faceforward, Real)

template <typename A, typename B, typename C, typename T = __gpu::Target<__gpu::Real, A, B>,
          typename = __gpu::Converted<T, A, B, __gpu::Like<__gpu::OneLane<C>, T>>>
T refract(A incident, B normal, C eta) { return refract((T)incident, (T)normal, (__gpu::OneLane<T>)eta); }

template <typename A, typename T = __gpu::Converted<__gpu::Target<__gpu::Real, A>, A>> void clip(A a) { clip((T)a); }
template <typename T, int R, int C> void clip(matrix<T, R, C> m) {
  [unroll] for (int r = 0; r < R; r++) clip(m[r]);
}

template <typename T, int R, int C> bool any(matrix<T, R, C> m) {
  bool result = false;
  [unroll] for (int r = 0; r < R; r++) result = result || any(m[r]);
  return result;
}
template <typename T, int R, int C> bool all(matrix<T, R, C> m) {
  bool result = true;
  [unroll] for (int r = 0; r < R; r++) result = result && all(m[r]);
  return result;
}

template <typename Condition, typename A, typename B,
          typename T = __gpu::Target<__gpu::Kept, A, B, __gpu::Like<__gpu::OneLane<A>, Condition>>,
          typename = __gpu::Converted<T, A, B, typename __gpu::Choose<__is_same(Condition, __gpu::Bools<T>), T, void>::Type>>
T select(Condition condition, A a, B b) { return select((__gpu::Bools<T>)condition, (T)a, (T)b); }

#define __GPU_LOGICAL(name) \
  template <typename A, typename B, typename T = __gpu::Converted<__gpu::Bools<__gpu::Common<A, B>>, A, B>> \
  T name(A a, B b) { return name((T)a, (T)b); }
__GPU_LOGICAL(and)
__GPU_LOGICAL(or)

template <typename A, typename T = __gpu::Converted<__gpu::Like<float, A>, A>>
__gpu::Like<uint, A> f32tof16(A a) { return f32tof16((T)a); }
template <typename A, typename T = __gpu::Converted<__gpu::Like<uint, A>, A>>
__gpu::Like<float, A> f16tof32(A a) { return f16tof32((T)a); }

namespace __gpu {

// The upper left corner of a matrix, as another scalar.
template <typename To, typename T, int R, int C>
typename Only<!__is_same(To, matrix<T, R, C>), To>::Type corner(matrix<T, R, C> m) {
  To result;
  [unroll] for (int r = 0; r < Shape<To>::rows; r++)
    [unroll] for (int c = 0; c < Shape<To>::lanes; c++) result[r][c] = (OneLane<To>)m[r][c];
  return result;
}
template <typename To, typename T, int R, int C>
typename Only<__is_same(To, matrix<T, R, C>), To>::Type corner(matrix<T, R, C> m) { return m; }

template <typename A, typename B> using Factor = typename Any<typename Promoted<A, B>::Type>::Type;

} // namespace __gpu

// clang emits `*` of two matrices as it does `mul`. With each `mul` in here, the plugin can tell the two apart.
template <typename A, typename B, typename T = __gpu::Target<__gpu::Any, A, B>>
typename __gpu::Only<__is_arithmetic(A) || __is_arithmetic(B), T>::Type __gpu_mul(A a, B b) {
  return (typename __gpu::Choose<__is_arithmetic(A), __gpu::OneLane<T>, T>::Type)a *
         (typename __gpu::Choose<__is_arithmetic(B), __gpu::OneLane<T>, T>::Type)b;
}
template <typename A, int N, typename B, int M> __gpu::Factor<A, B> __gpu_mul(vector<A, N> a, vector<B, M> b) {
  __gpu::Factor<A, B> sum = a[0] * b[0];
  [unroll] for (int i = 1; i < (N < M ? N : M); ++i) sum += a[i] * b[i];
  return sum;
}
template <typename A, int N, typename B, int R, int C, typename T = __gpu::Factor<A, B>, int K = (N < R ? N : R)>
vector<T, C> __gpu_mul(vector<A, N> a, matrix<B, R, C> b) { return mul((vector<T, K>)a, __gpu::corner<matrix<T, K, C>>(b)); }
template <typename A, int R, int C, typename B, int N, typename T = __gpu::Factor<A, B>, int K = (N < C ? N : C)>
vector<T, R> __gpu_mul(matrix<A, R, C> a, vector<B, N> b) { return mul(__gpu::corner<matrix<T, R, K>>(a), (vector<T, K>)b); }
template <typename A, int R, int C, typename B, int N, int M, typename T = __gpu::Factor<A, B>, int K = (N < C ? N : C)>
matrix<T, R, M> __gpu_mul(matrix<A, R, C> a, matrix<B, N, M> b) {
  return mul(__gpu::corner<matrix<T, R, K>>(a), __gpu::corner<matrix<T, K, M>>(b));
}

} // namespace hlsl

#define mul(...) __gpu_mul(__VA_ARGS__)
