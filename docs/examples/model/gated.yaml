defaults: [gpt2, _self_]

kind: gated:GatedModel
name: gated
penalty: 1.0
