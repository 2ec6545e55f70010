// Marches a ray through a row of spheres. A hit leaves two loops at once.
//
//   clang-16 -target spir64 -O1 -fno-discard-value-names -fno-ident -S -emit-llvm march.cl -o march.ll

kernel void march(global const float *centres, int count, global float *depths) {
  size_t ray = get_global_id(0);
  float depth = depths[ray];
  for (int step = 0; step < 64; ++step) {
    float nearest = 100.0f;
    for (int sphere = 0; sphere < count; ++sphere) {
      float gap = fabs(centres[sphere] - depth) - 1.0f;
      if (gap < 0.001f) {
        depths[ray] = depth;
        return;
      }
      nearest = fmin(nearest, gap);
    }
    if (nearest >= 100.0f)
      break;
    depth += nearest;
  }
  depths[ray] = -1.0f;
}
