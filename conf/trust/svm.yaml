# Kraus et al.: a support vector machine on 57 features, which names a rating at every step.
kind: svm
cost: 1.0
