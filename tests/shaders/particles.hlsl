// One step of a particle system: an array in a constant buffer, a struct copied whole, and stores to single
// components.
struct Particle { float3 position; float life; float3 velocity; float mass; };
cbuffer Params : register(b0) {
  float3 Gravity;
  float Step;
  float4 Attractors[2];
};
RWStructuredBuffer<Particle> Particles : register(u1);

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  Particle p = Particles[id.x];
  p.life -= Step;
  if (p.life <= 0) {
    p.position = float3(0, 1, 0);
    p.velocity = 0;
    p.life = 2;
  } else {
    float3 pull = Gravity;
    for (uint k = 0; k < 2; k++)
      pull += (Attractors[k].xyz - p.position) * Attractors[k].w / p.mass;
    p.velocity += pull * Step;
    p.position += p.velocity * Step;
    if (p.position.y < 0) {
      p.position.y = -p.position.y;
      p.velocity.y *= -0.5f;
    }
  }
  Particles[id.x] = p;
}

// UNIFORM 0: 0.0 -8.0 0.0 0.25 1.0 2.0 0.0 0.5 -2.0 1.0 1.0 0.25
// STORAGE 1: 0.1875 0.25 -1.3125 0.8125 -0.75 -2.1875 1.25 1.375 -1.9375 0.875 -0.4375 1.125 -1.1875 -2.625
//   1.0 2.0 0.3125 0.375 0.75 0.8125 1.1875 0.25 -1.625 2.8125 -0.4375 0.625 -0.25 0.4375 1.25 0.8125 -1.5
//   1.875 1.0625 0.8125 1.875 0.75 -1.6875 0.625 1.6875 2.0625 -0.125 0.4375 1.125 0.3125 -1.375 0.875
//   -1.5625 2.625 0.8125 0.875 1.5625 0.125 1.125 -4.0 -1.5 2.125 -1.875 0.6875 1.875 0.9375 0.125 -1.8125
//   1.0625 1.1875
// EXPECT 1: -0.006392045 0.7485795 -0.943892 0.5625 -0.7755682 1.997159 1.474432 1.375 -2.188965 0.2626953
//   -0.1694336 0.875 -1.005859 2.275391 1.072266 2.0 0.6041667 0.04097222 0.3368056 0.5625 1.166667 0.8319444
//   -1.652778 2.8125 -0.1140625 0.3541667 -0.6104167 0.1875 1.29375 -1.083333 -1.441667 1.875 0.6164773
//   0.4881629 2.261837 0.5 -1.784091 -1.297348 1.547348 2.0625 -0.4665179 0.1781994 0.7202381 0.0625
//   -1.366071 -1.037202 -1.619048 2.625 0.0 1.0 0.0 2.0 0.0 0.0 0.0 2.125 -1.769737 0.2269737 2.07977 0.6875
//   0.4210526 1.828947 0.8190789 1.1875
