kind: serial
