// report [-o PAGE] LOG...: `tenure report` without the collectors, which are slow to build.

#include <iostream>

#include "tools/report/report.h"

int main(int argc, char** argv) {
  tenure::report::Request request = {.logs = {argv + 1, argv + argc}};
  if (request.logs.size() >= 2 && request.logs[0] == "-o") {
    request.html = request.logs[1];
    request.logs.erase(request.logs.begin(), request.logs.begin() + 2);
  }
  const tenure::Result<std::string> summary = tenure::report::Report(request);
  if (!summary.ok()) {
    std::cerr << summary.error().message << '\n';
    return 2;
  }
  std::cout << summary.value();
}
