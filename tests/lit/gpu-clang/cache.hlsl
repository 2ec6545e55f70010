// The cache of preprocessed headers changes no output, whatever has happened to it.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: compile() { %gpu-clang -T cs_6_0 -WX %s -Fo "$@"; }
// RUN: GPU_LEGALIZE_CACHE= compile plain.spv && test "$(%run-shader plain.spv 3)" = 28 && test "$(ls)" = plain.spv
// RUN: export GPU_LEGALIZE_CACHE=%t/cache
// RUN: same() { compile $1.spv "${@:2}" && cmp plain.spv $1.spv; }

// Several compilers fill it at once, and a later one writes nothing.
// RUN: for job in 1 2 3 4; do { same $job || touch failed; } & done; wait; test ! -e failed
// RUN: test "$(ls -A cache | wc -l)" = 1 && ls -i cache > first && same again -D OTHER && ls -i cache | diff - first

// A file that is cut short, or changed, is made again.
// RUN: cp cache/* whole && truncate -s 100000 cache/* && same cut && cmp whole cache/*
// RUN: sed -i s/elementwise_popcount/elementwise_bitreverse/ cache/* && not cmp -s whole cache/* && same changed && cmp whole cache/*

// A flag that changes the headers has a file of its own.
// RUN: %gpu-clang -T cs_6_2 -enable-16bit-types %s -Fo narrow.spv && test "$(ls cache | wc -l)" = 2

// A header that the user forces in is part of the source.
// RUN: echo 'static const uint unused = 1;' > forced.h && same forced -Xclang -include -Xclang forced.h && not grep -r 'uint unused' cache

// A folder that cannot be made is no error.
// RUN: GPU_LEGALIZE_CACHE=%t/whole/cache same without

// For a name that it lacks, clang sees the whole library, and so can suggest one.
// RUN: not %gpu-clang -T cs_6_0 %s -Fo typo.spv -D countbits=countbitz 2>&1 | FileCheck %s
// CHECK: error: use of undeclared identifier 'countbitz'; did you mean 'countbits'?
RWStructuredBuffer<uint> Data;

[numthreads(1, 1, 1)]
void main() { Data[0] = (countbits(Data[0]) + 5) << 2; }
