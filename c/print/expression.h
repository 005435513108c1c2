#ifndef TENURE_C_PRINT_EXPRESSION_H_
#define TENURE_C_PRINT_EXPRESSION_H_

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace tenure::c {

// C text of type uint64_t, or a condition. The templates in spec/ compute with it as with a number.
class Expression {
 public:
  Expression(uint64_t number) : Expression(absl::StrFormat("%#xull", number)) {}
  explicit Expression(std::string text) : text_(&*Texts().insert(std::move(text)).first) {}

  const std::string& text() const { return *text_; }

  friend Expression operator~(const Expression& a) { return Expression("~(uint64_t)" + a.text()); }
  friend Expression operator+(const Expression& a, const Expression& b) { return Join(a, "+", b); }
  friend Expression operator-(const Expression& a, const Expression& b) { return Join(a, "-", b); }
  friend Expression operator*(const Expression& a, const Expression& b) { return Join(a, "*", b); }
  friend Expression operator&(const Expression& a, const Expression& b) { return Join(a, "&", b); }
  friend Expression operator|(const Expression& a, const Expression& b) { return Join(a, "|", b); }
  friend Expression operator^(const Expression& a, const Expression& b) { return Join(a, "^", b); }
  friend Expression operator<<(const Expression& a, const Expression& b) {
    return Join(a, "<<", b);
  }
  friend Expression operator>>(const Expression& a, const Expression& b) {
    return Join(a, ">>", b);
  }
  friend Expression operator==(const Expression& a, const Expression& b) {
    return Join(a, "==", b);
  }
  friend Expression operator!=(const Expression& a, const Expression& b) {
    return Join(a, "!=", b);
  }
  friend Expression operator>(const Expression& a, const Expression& b) { return Join(a, ">", b); }
  friend Expression operator>=(const Expression& a, const Expression& b) {
    return Join(a, ">=", b);
  }
  friend Expression operator&&(const Expression& a, const Expression& b) {
    return Join(a, "&&", b);
  }
  friend Expression Select(const Expression& condition, const Expression& then,
                           const Expression& otherwise) {
    return Expression(
        absl::StrCat("(", condition.text(), " ? ", then.text(), " : ", otherwise.text(), ")"));
  }

 private:
  static Expression Join(const Expression& a, const char* sign, const Expression& b) {
    return Expression(absl::StrCat("(", a.text(), " ", sign, " ", b.text(), ")"));
  }

  // Interned, since the templates pass words by value.
  static std::set<std::string>& Texts() {
    static std::set<std::string> texts;
    return texts;
  }

  const std::string* text_;
};

}  // namespace tenure::c

#endif  // TENURE_C_PRINT_EXPRESSION_H_
