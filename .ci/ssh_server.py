"""An ssh server on loopback for one test. It prints its port, and runs each command in its own directory.

It accepts only the key whose public half is named by the first argument.
"""

import asyncio
import sys
from asyncio.subprocess import PIPE

import asyncssh


async def run(session: asyncssh.SSHServerProcess) -> None:
    child = await asyncio.create_subprocess_shell(session.command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    await session.redirect(stdin=child.stdin, stdout=child.stdout, stderr=child.stderr, send_eof=False)
    code = await child.wait()
    await session.stdout.drain()
    await session.stderr.drain()
    session.exit(code)


async def serve() -> None:
    server = await asyncssh.listen(
        "127.0.0.1",
        0,
        server_host_keys=[asyncssh.generate_private_key("ssh-ed25519")],
        authorized_client_keys=sys.argv[1],
        process_factory=run,
        encoding=None,
    )
    print(server.get_port(), flush=True)
    await server.wait_closed()


asyncio.run(serve())
