// Prints how many CPUs this process may use, within its affinity and its control group's quota.

#include <cstdio>
#include <string>

#include "tenure/spec/host.h"

int main() { std::puts(std::to_string(tenure::Host::Current().cpus).c_str()); }
