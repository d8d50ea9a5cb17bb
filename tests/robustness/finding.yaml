nodes: [{name: n, resources: {gpu: 8}}]
queues: [{name: a, guarantee: {gpu: 4}, capability: {gpu: 2}}]
jobs: [{name: j, queue: a, duration: 1, requests: {gpu: 1}}]
