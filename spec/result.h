#ifndef TENURE_SPEC_RESULT_H_
#define TENURE_SPEC_RESULT_H_

#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace tenure {

// Why something could not be done, as a sentence for the user.
struct Error {
  std::string message;
};

// Prints "tenure: MESSAGE" to standard error and aborts. For misuse and broken invariants only.
[[noreturn]] void Fatal(std::string_view message);

// A value or an error. Taking the value of an error stops the program with the error's message.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  bool ok() const { return std::holds_alternative<T>(state_); }
  const Error& error() const { return std::get<Error>(state_); }

  const T& value() const& { return const_cast<Result&>(*this).value(); }
  T value() && { return std::move(value()); }
  T& value() & {
    if (!ok()) Fatal(error().message);
    return std::get<T>(state_);
  }

 private:
  std::variant<T, Error> state_;
};

}  // namespace tenure

#endif  // TENURE_SPEC_RESULT_H_
