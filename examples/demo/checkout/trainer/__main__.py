from trainer import server, weights

print(server.start())
print(weights.send([1, 2, 3]))
