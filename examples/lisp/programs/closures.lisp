; Each line that starts with ";=" is a line of the output.

(define make-counter (lambda (n) (lambda () (set! n (+ n 1)) n)))
(define a (make-counter 0))
(define b (make-counter 100))
(a) (a) (b)
(print (cons (a) (b)))
;= (3 . 102)

(define map (lambda (f list) (if (null? list) () (cons (f (car list)) (map f (cdr list))))))
(define compose (lambda (f g) (lambda (x) (f (g x)))))
(print (map (compose (lambda (x) (* x x)) (lambda (x) (- x 3))) '(1 2 3 4 5)))
;= (4 1 0 1 4)

; A chain of 200 continuations.
(define sum-to (lambda (n k) (if (eq? n 0) (k 0) (sum-to (- n 1) (lambda (rest) (k (+ n rest)))))))
(sum-to 200 print)
;= 20100

(car 7)
;= error: expected a pair
