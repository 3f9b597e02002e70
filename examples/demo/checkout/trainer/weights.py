from fastlink import Engine


def send(weights, p2p=False):
    if not p2p:
        return f"broadcast {len(weights)} tensors"
    return Engine().send(weights)
