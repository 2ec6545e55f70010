// Plain arithmetic that the optimizer turns into what the back end lacks: a rotate, a byte swap, a saturating
// difference, a sum in 33 bits, and integer powers.
struct Result { uint hash, excess, triangular; float fifth, power; };
StructuredBuffer<uint> In : register(t0);
RWStructuredBuffer<Result> Out : register(u1);

[numthreads(8, 1, 1)]
void main(uint i : SV_GroupIndex) {
  uint v = In[i], h = v * 2654435761u, sum = 0;
  h = (h << 13) | (h >> 19);
  h = (h << 24) | ((h & 0xff00) << 8) | ((h >> 8) & 0xff00) | (h >> 24);
  for (uint k = 0; k < v % 1000; k++)
    sum += k;
  float x = (int)(v % 7) - 3;
  Result result = {h, v > 100 ? v - 100 : 0, sum, sign(x) * pow(abs(x), 5.0f), exp2((float)(int)(v % 5))};
  Out[i] = result;
}

// STORAGE 0: 3 77 1000 12345 99999 5 0 4000000000
// STORAGE 1: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// EXPECT 1: 1417388749 0 3 0.0 8.0 3585230835 0 2926 -243.0 4.0 369192299 900 0 243.0 1.0 624168297 12245
//   59340 1.0 1.0 4227357959 99899 498501 1.0 16.0 3802271404 0 10 32.0 1.0 0 0 0 -243.0 1.0 3204579541
//   3999999900 0 0.0 1.0
