//! A client for a protocol of lines, and the loop that runs it.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tickstate::{Failed, Timed, state_machine};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::TcpStream;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep_until, timeout};

pub type Connection = Lines<BufReader<TcpStream>>;

state_machine! {
    #[deny(unhandled_event)]
    pub async machine Client(address: SocketAddr) {
        error io::Error;
        clock dt: Duration;
        limits { deferred: 2 }
        events { Send(String), Received(String), Closed }
        #[derive(Debug, PartialEq)]
        actions { Connected, RetryingIn(Duration), Message(String) }

        state Offline {
            // Being a field of this state, it starts afresh once the client has been online.
            pause: Duration = Duration::from_millis(50);
            defer Send(_);
            on Received(_) | Closed => stay;

            state Connecting {
                always => Online { connection: connect(address).await? };
                on error _ => BackingOff;
            }
            state BackingOff {
                enter [RetryingIn(*pause)];
                after *pause => Connecting do { *pause = Duration::from_secs(30).min(*pause * 2); };
            }
        }
        state Online {
            connection: Connection;
            enter [Connected];
            every 250ms do { write(connection, "PING").await?; };
            on Send(text) do { write(connection, &text).await?; };
            on Closed => BackingOff;
            on error _ => BackingOff;

            state Listening {
                on Received(line) if line != "PONG" => pass do [Message(line.clone())];
                // Any line re-enters this state, which restarts its timer.
                on Received(_) => Listening;
                after 2s => BackingOff;
            }
        }
    }
}

async fn connect(address: SocketAddr) -> io::Result<Connection> {
    let stream: TcpStream = timeout(Duration::from_secs(5), TcpStream::connect(address)).await??;
    Ok(BufReader::new(stream).lines())
}

pub async fn write(connection: &mut Connection, line: &str) -> io::Result<()> {
    connection
        .get_mut()
        .write_all(format!("{line}\n").as_bytes())
        .await
}

/// What the server does next. While the client is offline, that is nothing.
async fn receive(client: &mut Client) -> ClientEvent {
    let Some(online) = client.as_online_mut() else {
        return std::future::pending().await;
    };
    match online.connection.next_line().await {
        Ok(Some(line)) => ClientEvent::Received(line),
        Ok(None) | Err(_) => ClientEvent::Closed,
    }
}

/// Sends each message to the server, in order, until `outbox` is closed. The protocol has no
/// receipts, so a message that is written just as the connection breaks is lost.
pub async fn run(
    address: SocketAddr,
    mut outbox: UnboundedReceiver<String>,
    notices: UnboundedSender<ClientAction>,
) -> io::Result<()> {
    // Passes the actions on, and gives back an event that the machine had no room to keep.
    let report = |result: Result<ClientStep, Failed<io::Error, ClientStep>>| {
        let mut step: ClientStep = result.map_err(|failed| failed.error)?;
        let refused: Option<ClientEvent> = step.take_refused();
        step.into_iter()
            .try_for_each(|action| notices.send(action))
            .ok();
        io::Result::Ok(refused)
    };
    let mut client: Client = Client::new();
    report(client.start(address).await)?;
    let mut last: Instant = Instant::now();
    let mut refused: Option<ClientEvent> = None;
    while let Some(wake) = client.next_wake() {
        let can_send_again: bool = refused.is_some() && client.is_in(ClientState::Online);
        let event: Option<ClientEvent> = tokio::select! {
            () = async {}, if can_send_again => refused.take(),
            text = outbox.recv(), if refused.is_none() => match text {
                Some(text) => Some(ClientEvent::Send(text)),
                None => break,
            },
            event = receive(&mut client) => Some(event),
            () = sleep_until(last + wake) => None,
        };

        // Time passes first, so that a state which the event enters starts its timers from now.
        let now: Instant = Instant::now();
        report(client.tick(now - last, address).await)?;
        last = now;
        if let Some(event) = event {
            refused = report(client.handle(event, address).await)?.or(refused);
        }
    }
    report(client.stop(address).await).map(drop)
}
