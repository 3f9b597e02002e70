def wait_tcp_ready(port, timeout):
    return f"waited up to {timeout} s for port {port}"


def start():
    return wait_tcp_ready(8000, timeout=30)
