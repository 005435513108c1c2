(define table (make-weak-table))
(define kept ())

; Each value refers to its own key, which does not keep the key alive.
(define add (lambda (key) (table-set! table key (cons key (car key))) key))
(define fill (lambda (i)
  (if (< i 100)
      (begin ((lambda (key) (if (eq? (remainder i 10) 0) (set! kept (cons key kept)) ())) (add (cons i ())))
             (fill (+ i 1)))
      ())))
(fill 0)
(gc)
(print (table-count table))
;= 10
(print (table-ref table (car kept)))
;= ((90) . 90)

; A chain, in which each value is the next key.
(define chain (lambda (key n) (if (eq? n 0) () ((lambda (next) (table-set! table key next) (chain next (- n 1))) (cons n ())))))
(chain (car kept) 20)
(gc)
(print (table-count table))
;= 29
(set! kept (cdr kept))
(gc)
(print (table-count table))
;= 9
