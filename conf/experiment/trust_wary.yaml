# @package _global_
# An assumption, not a finding: Interventions cost trust, but only that of users with little propensity to trust.
env:
  observe_traits: true
  effects:
    - {act: Intervention, trust: -0.3, trait: trust_propensity, at_most: 3}
