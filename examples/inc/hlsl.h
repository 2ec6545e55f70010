// The little of HLSL's standard header that the examples use. Debian's clang ships none.
namespace hlsl {
typedef unsigned int uint;
typedef vector<uint, 3> uint3;

#define WAVE(builtin) __attribute__((clang_builtin_alias(builtin), convergent))
WAVE(__builtin_hlsl_wave_active_sum) uint WaveActiveSum(uint);
WAVE(__builtin_hlsl_wave_active_max) uint WaveActiveMax(uint);
#undef WAVE
} // namespace hlsl
