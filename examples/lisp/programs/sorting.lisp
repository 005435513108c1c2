(define for (lambda (i end f) (if (< i end) (begin (f i) (for (+ i 1) end f)) ())))

; A sieve in a vector.
(define crossed (make-vector 60))
(define cross (lambda (i step) (if (< i 60) (begin (vector-set! crossed i 'x) (cross (+ i step) step)) ())))
(define primes ())
(for 2 60 (lambda (i) (if (vector-ref crossed i) () (begin (set! primes (cons i primes)) (cross i i)))))
(print primes)
;= (59 53 47 43 41 37 31 29 23 19 17 13 11 7 5 3 2)

; A search tree of vectors, changed in place.
(define insert (lambda (tree key)
  (if (null? tree)
      ((lambda (node) (vector-set! node 1 key) node) (make-vector 3))
      ((lambda (side) (vector-set! tree side (insert (vector-ref tree side) key)) tree)
       (if (< key (vector-ref tree 1)) 0 2)))))
(define flatten (lambda (tree rest)
  (if (null? tree) rest (flatten (vector-ref tree 0) (cons (vector-ref tree 1) (flatten (vector-ref tree 2) rest))))))
(define tree ())
(for 0 23 (lambda (i) (set! tree (insert tree (- (remainder (* i 7) 23) 11)))))
(print (flatten tree ()))
;= (-11 -10 -9 -8 -7 -6 -5 -4 -3 -2 -1 0 1 2 3 4 5 6 7 8 9 10 11)
(print (insert (insert () 1) 2))
;= #(() 1 #(() 2 ()))
