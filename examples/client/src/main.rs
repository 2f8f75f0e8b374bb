//! A TCP client on tokio, with back-off, a heartbeat, and messages that wait while it is offline.
//! Its server is on the loopback address: it starts late, hangs up once, and then falls silent.
//!
//! `cargo run -p tickstate-client`

mod client;

use std::io;
use std::net::Ipv4Addr;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use client::{ClientAction, Connection, write};

/// What each side saw, in order.
#[derive(Default)]
struct Story {
    client: Vec<ClientAction>,
    /// A run of equal lines is kept once.
    server: Vec<String>,
}

impl Story {
    /// Waits until the client backs off.
    async fn until_retry(&mut self, notices: &mut UnboundedReceiver<ClientAction>) {
        while let Some(notice) = notices.recv().await {
            println!("client: {notice:?}");
            self.client.push(notice);
            if let Some(ClientAction::RetryingIn(_)) = self.client.last() {
                return;
            }
        }
    }

    /// Reads until the client hangs up, or the line `last` comes.
    async fn hear(&mut self, connection: &mut Connection, last: Option<&str>) -> io::Result<()> {
        while let Some(line) = connection.next_line().await? {
            println!("server: got {line:?}");
            let is_last: bool = last == Some(&line);
            self.server.push(line);
            self.server.dedup();
            if is_last {
                break;
            }
        }
        Ok(())
    }
}

async fn accept(listener: &TcpListener) -> io::Result<Connection> {
    Ok(BufReader::new(listener.accept().await?.0).lines())
}

async fn play() -> io::Result<Story> {
    // The port is ours, but nothing listens on it yet.
    let socket: TcpSocket = TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let (outbox, messages) = unbounded_channel();
    let (notify, mut notices) = unbounded_channel();
    let task = tokio::spawn(client::run(socket.local_addr()?, messages, notify));
    let send = |text: &str| outbox.send(text.to_owned()).map_err(io::Error::other);
    let mut story: Story = Story::default();

    // The machine keeps two of these. The loop holds the third, and the channel the fourth.
    ["one", "two", "three", "four"]
        .into_iter()
        .try_for_each(send)?;
    for _ in 0..3 {
        story.until_retry(&mut notices).await;
    }

    let listener: TcpListener = socket.listen(1)?;
    let mut connection: Connection = accept(&listener).await?;
    story.hear(&mut connection, Some("PING")).await?;
    write(&mut connection, "PONG").await?;
    write(&mut connection, "goodbye").await?;
    drop(connection);
    story.until_retry(&mut notices).await;

    // This time the server never answers, so it is the client that hangs up.
    send("five")?;
    story.hear(&mut accept(&listener).await?, None).await?;
    story.until_retry(&mut notices).await;

    drop(outbox);
    task.await??;
    Ok(story)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    play().await.map(drop)
}

#[tokio::test]
async fn it_backs_off_keeps_messages_in_order_and_leaves_a_silent_server() {
    use ClientAction::{Connected, Message, RetryingIn};
    use std::time::Duration;

    let story = tokio::time::timeout(Duration::from_secs(60), play())
        .await
        .unwrap()
        .unwrap();
    assert_eq!(
        story.server,
        ["one", "two", "three", "four", "PING", "five", "PING"]
    );
    let retrying = |ms| RetryingIn(Duration::from_millis(ms));
    assert_eq!(
        story.client,
        [
            retrying(50),
            retrying(100),
            retrying(200),
            Connected,
            Message("goodbye".into()),
            retrying(50),
            Connected,
            retrying(50),
        ]
    );
}
