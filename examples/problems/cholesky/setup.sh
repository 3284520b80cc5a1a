# Builds the trusted programs once, apart from any candidate. It needs no GPU and no network.
set -e
nvcc -std=c++17 -O2 -cudart none -o run harness/run.cpp -ldl
c++ -std=c++17 -O3 -o generate generate.cpp
c++ -std=c++17 -O3 -o judge judge.cpp
