//! Draws a scene with a vertex and a pixel shader.

use ash::prelude::VkResult;
use ash::vk;

use crate::resources::{COLOR, DEPTH, Image, LAYOUT, Recorder};
use crate::scene::{Kind, Scene};
use crate::vulkan::Gpu;

const FORMATS: [vk::Format; 4] =
    [vk::Format::R32_SFLOAT, vk::Format::R32G32_SFLOAT, vk::Format::R32G32B32_SFLOAT, COLOR];
const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

/// Gives the numbers of each target, row by row, and then those of the depth buffer. The SPIR-V must be valid.
pub fn draw(gpu: &Gpu, scene: &Scene, shaders: [&[u8]; 2]) -> VkResult<Vec<Vec<f32>>> {
    let ([width, height], device) = (scene.size, &gpu.device);
    let mut results = Vec::new();
    gpu.submit(|commands| {
        let recorder = Recorder { gpu, commands };
        let (layout, set) =
            recorder.bind(scene.resources.iter().map(|resource| recorder.descriptor(resource)))?;
        let layout = gpu.pipeline_layout(&[layout])?;
        let formats = (0..scene.targets).map(|_| COLOR).chain(scene.depth.then_some(DEPTH));
        let images = formats.map(|format| recorder.image(Kind::Plane, format, [width, height, 1, 1], 1));
        let images = images.collect::<VkResult<Vec<Image>>>()?;
        let attachments = Vec::from_iter(images.iter().map(|image| {
            let first = if image.range.aspect_mask == vk::ImageAspectFlags::DEPTH { 1.0 } else { 0.0 };
            let cleared = vk::ClearValue { color: vk::ClearColorValue { float32: [first, 0.0, 0.0, 0.0] } };
            let attachment =
                vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(LAYOUT);
            attachment.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(cleared)
        }));
        let (colors, depth) = attachments.split_at(scene.targets as usize);
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let rendering =
            vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(colors);
        recorder.barrier(&[]);
        // SAFETY: each Vulkan call gets live handles and descriptions that outlive it.
        unsafe {
            device.cmd_begin_rendering(
                commands,
                &depth.iter().fold(rendering, vk::RenderingInfo::depth_attachment),
            );
            device.cmd_bind_pipeline(commands, GRAPHICS, pipeline(gpu, scene, shaders, layout)?);
            device.cmd_bind_descriptor_sets(commands, GRAPHICS, layout, 0, &[set], &[]);
            for (location, attribute) in (0..).zip(&scene.attributes) {
                device.cmd_bind_vertex_buffers(
                    commands,
                    location,
                    &[recorder.buffer(&attribute.values.concat())?.0],
                    &[0],
                );
            }
            device.cmd_draw(commands, scene.vertices, scene.instances, 0, 0);
            device.cmd_end_rendering(commands);
            recorder.barrier(&[]);
            for (number, image) in (0..).zip(&images) {
                let count = (width * height * if number < scene.targets { 4 } else { 1 }) as usize;
                let (buffer, mapped) = recorder.buffer(&vec![0.0; count])?;
                device.cmd_copy_image_to_buffer(
                    commands,
                    image.handle,
                    LAYOUT,
                    buffer,
                    &[image.level(0, [width, height, 1])],
                );
                results.push((mapped, count));
            }
        }
        Ok(())
    })?;
    // SAFETY: each mapping spans that many numbers, and the device is done.
    Ok(results
        .into_iter()
        .map(|(mapped, count)| unsafe { std::slice::from_raw_parts(mapped, count) }.to_vec())
        .collect())
}

fn pipeline(
    gpu: &Gpu,
    scene: &Scene,
    [vertex, pixel]: [&[u8]; 2],
    layout: vk::PipelineLayout,
) -> VkResult<vk::Pipeline> {
    let stages =
        [gpu.stage(vk::ShaderStageFlags::VERTEX, vertex)?, gpu.stage(vk::ShaderStageFlags::FRAGMENT, pixel)?];
    let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
    for (location, attribute) in (0..).zip(&scene.attributes) {
        let count = attribute.values.first().map_or(0, Vec::len);
        let format = *FORMATS.get(count.wrapping_sub(1)).ok_or(vk::Result::ERROR_FORMAT_NOT_SUPPORTED)?;
        let input_rate =
            if attribute.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
        buffers.push(vk::VertexInputBindingDescription {
            binding: location,
            stride: 4 * count as u32,
            input_rate,
        });
        attributes.push(vk::VertexInputAttributeDescription {
            location,
            binding: location,
            format,
            offset: 0,
        });
    }
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let triangles =
        vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(scene.depth)
        .depth_write_enable(scene.depth)
        .depth_compare_op(vk::CompareOp::LESS);
    let all_channels =
        vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
    let (blends, formats) = (vec![all_channels; scene.targets as usize], vec![COLOR; scene.targets as usize]);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let mut targets = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(if scene.depth { DEPTH } else { vk::Format::UNDEFINED });
    let description = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&triangles)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout);
    gpu.graphics_pipeline(description.push_next(&mut targets), scene.size)
}
